import { defineStore } from 'pinia';
import { ref } from 'vue';
import { type CommandId, commandOf, SESSION_VIEWS, type SessionView } from '../../shared/commands';
import { messageOf } from '../../shared/errors';
import type { ReportFormat } from '../../shared/reports';
import { exportReport } from '../workbench';
import { useAppearance } from './appearance';
import { useNavigation } from './navigation';
import { useNotices } from './notices';
import { usePanels } from './panels';

export const useCommands = defineStore('commands', () => {
  const appearance = useAppearance();
  const navigation = useNavigation();
  const notices = useNotices();
  const panels = usePanels();
  const dialog = ref<'palette' | 'keys' | 'editor' | null>(null);

  /** A report of the open session or, with `sql`, the result of a query. */
  async function save(format: ReportFormat, sql?: string): Promise<void> {
    const file = await exportReport({
      session: navigation.place.path,
      format,
      ...(sql !== undefined && { sql }),
    });
    if (file !== null) notices.show('success', `Saved ${file}`);
  }

  const views = Object.fromEntries(SESSION_VIEWS.map((view) => [view, () => navigation.show({ view })]));
  const actions: Record<CommandId, () => unknown> = {
    ...(views as Record<SessionView, () => void>),
    open: () => navigation.choosePath('folder'),
    openTrace: () => navigation.choosePath('trace'),
    home: () => navigation.go({ page: 'home' }),
    'export text': () => save('text'),
    'export json': () => save('json'),
    'export csv': () => save('csv'),
    back: () => history.back(),
    forward: () => history.forward(),
    details: panels.foldDetails,
    editor: () => (dialog.value = 'editor'),
    'theme system': () => appearance.choose('system'),
    'theme light': () => appearance.choose('light'),
    'theme dark': () => appearance.choose('dark'),
    palette: () => (dialog.value = 'palette'),
    keys: () => (dialog.value = 'keys'),
  };

  const isAvailable = (id: CommandId): boolean =>
    !commandOf(id).needsSession || navigation.place.page === 'session';

  /** For what a menu, a key or a drop starts, where no component would catch a refusal. */
  async function attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      notices.show('error', messageOf(error));
    }
  }

  const run = (id: CommandId): Promise<void> =>
    attempt(isAvailable(id) ? actions[id] : () => notices.show('error', 'Open a session first.'));

  return { dialog, save, isAvailable, attempt, run };
});
