export const MAX_NAME_BYTES = 64 * 2 ** 20;
export const MAX_NESTING = 10_000;

export class FormatError extends Error {}

export const nameTooLong = (): FormatError => new FormatError('a name or line is over the limit of 64 MiB');

export const nestedTooDeep = (what: string): FormatError =>
  new FormatError(`${what} nested over the limit of 10,000 deep`);
