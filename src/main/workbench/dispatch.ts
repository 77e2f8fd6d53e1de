import * as z from 'zod';
import { type Input, INPUT_SCHEMAS, type Method, type Output, type Reply } from '../../shared/api';
import { messageOf, UserError } from '../../shared/errors';
import { redactText } from '../../shared/redaction/secrets';

/** `abandoned` aborts once the page that made the call has been closed or reloaded. */
export type Api = { [M in Method]: (input: Input<M>, abandoned: AbortSignal) => Promise<Output<M>> };

export async function toReply<T>(work: () => Promise<T>): Promise<Reply<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    return {
      error:
        error instanceof z.ZodError
          ? `Invalid request: ${z.prettifyError(error)}`
          : redactText(messageOf(error)),
    };
  }
}

/** The one way in for IPC and HTTP: nothing reaches the API unvalidated. */
export const dispatch = (
  api: Api,
  method: unknown,
  input: unknown,
  abandoned: AbortSignal,
): Promise<Reply<unknown>> =>
  toReply(() => {
    if (typeof method !== 'string' || !Object.hasOwn(INPUT_SCHEMAS, method))
      throw new UserError('No such call.');
    const call = api[method as Method] as (input: unknown, abandoned: AbortSignal) => Promise<unknown>;
    return call(INPUT_SCHEMAS[method as Method].parse(input), abandoned);
  });
