import { defineStore } from 'pinia';
import { computed, ref, shallowRef } from 'vue';
import { messageOf } from '../../shared/errors';
import type { RecordingStatus } from '../../shared/results';
import type { RecordSettings } from '../../shared/settings';
import { call } from '../workbench';
import { useNavigation } from './navigation';
import { useNotices } from './notices';

/** Each answer redraws the page, which takes processor time from the compiles being timed. */
const POLL_MS = 500;

/** Views of a live session refresh no more often than this, since their queries compete with the compiles. */
const REFRESH_US = 2e6;

export const useRecording = defineStore('recording', () => {
  const navigation = useNavigation();
  const notices = useNotices();
  const status = shallowRef<RecordingStatus | null>(null);
  const isRunning = computed(() => status.value?.outcome === null);
  const session = computed(() => status.value?.session);
  const revision = ref('');
  let refreshedUs = 0;

  /** Changes whenever the session has more to show. */
  const revisionOf = (path: string): string => (path === session.value ? revision.value : '');

  function accept(latest: RecordingStatus | null): void {
    status.value = latest;
    if (!latest || (latest.outcome === null && Math.abs(latest.elapsedUs - refreshedUs) < REFRESH_US)) return;
    refreshedUs = latest.elapsedUs;
    revision.value = `${latest.stepsDone} ${latest.outcome}`;
  }

  async function follow(): Promise<void> {
    try {
      while (isRunning.value) {
        await new Promise((resume) => setTimeout(resume, POLL_MS));
        accept(await call('recordingStatus', {}));
      }
    } catch (error) {
      notices.show('error', messageOf(error));
      return;
    }
    const { session: path, error, stepsDone } = status.value ?? {};
    if (navigation.place.page === 'recording') {
      if (path && !error && stepsDone) navigation.go({ page: 'session', path });
    } else if (error) notices.show('error', error);
  }

  /** Picks up a recording that was started before the page was loaded. */
  async function resume(): Promise<void> {
    accept(await call('recordingStatus', {}));
    if (isRunning.value) void follow();
  }

  async function start(path: string, settings: RecordSettings): Promise<void> {
    accept(await call('startRecording', { path, settings }));
    navigation.go({ page: 'recording' });
    void follow();
  }

  const cancel = (): Promise<null> => call('cancelRecording', {});

  return { status, isRunning, revisionOf, resume, start, cancel };
});
