/** A problem that the user can mend. Its message is shown as it is, with no stack. */
export class UserError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
