import type { SessionReader } from '../../session/session-reader';

type Remember = <T>(reader: SessionReader, question: unknown, compute: () => Promise<T>) => Promise<T>;

/** Makes a memory of each reader's latest answers. */
export function rememberLast(count: number): Remember {
  const kept = new WeakMap<SessionReader, Map<string, Promise<unknown>>>();
  return <T>(reader: SessionReader, question: unknown, compute: () => Promise<T>) => {
    const answers = kept.get(reader) ?? new Map<string, Promise<unknown>>();
    kept.set(reader, answers);
    const key = JSON.stringify(question);
    const answer = (answers.get(key) as Promise<T> | undefined) ?? compute();
    answers.delete(key);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    for (const old of [...answers.keys()].slice(0, -count)) answers.delete(old);
    return answer;
  };
}
