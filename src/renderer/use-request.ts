import { type Ref, ref, type ShallowRef, shallowRef, watch } from 'vue';
import type { Input, Method, Output } from '../shared/api';
import { messageOf } from '../shared/errors';
import { useRecording } from './stores/recording';
import { call } from './workbench';

export interface Request<T> {
  /** The last answer, which stays while the next is fetched. */
  data: ShallowRef<T | null>;
  error: Ref<string | null>;
  reload: () => void;
}

/** Keeps the answer to a call current, as its input changes and as a live session grows. A null input asks nothing. */
export function useRequest<M extends Method>(method: M, input: () => Input<M> | null): Request<Output<M>> {
  const recording = useRecording();
  const data = shallowRef<Output<M> | null>(null) as ShallowRef<Output<M> | null>;
  const error = ref<string | null>(null);
  const reloads = ref(0);
  let latest = 0;

  const key = (): string => {
    const current = input();
    const revision = current && 'session' in current ? recording.revisionOf(current.session) : '';
    return JSON.stringify([current, revision, reloads.value]);
  };
  const fetchAnswer = async (): Promise<void> => {
    const mine = ++latest;
    const current = input();
    const outcome = await (current === null ? Promise.resolve(null) : call(method, current)).then(
      (answer) => ({ answer, problem: null }),
      (problem: unknown) => ({ answer: null, problem: messageOf(problem) }),
    );
    if (mine !== latest) return;
    data.value = outcome.answer;
    error.value = outcome.problem;
  };
  watch(key, fetchAnswer, { immediate: true });
  return { data, error, reload: () => void reloads.value++ };
}
