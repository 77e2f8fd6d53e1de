import { defineStore } from 'pinia';
import { ref } from 'vue';
import type { ExportRequest } from '../../shared/api';
import { type CommandId, commandOf, SESSION_VIEWS, type SessionView } from '../../shared/commands';
import { messageOf } from '../../shared/errors';
import { exportReport } from '../workbench';
import { useAppearance } from './appearance';
import { useImporting } from './importing';
import { useNavigation } from './navigation';
import { useNotices } from './notices';
import { usePanels } from './panels';

export const useCommands = defineStore('commands', () => {
  const appearance = useAppearance();
  const importing = useImporting();
  const navigation = useNavigation();
  const notices = useNotices();
  const panels = usePanels();
  const dialog = ref<'palette' | 'keys' | 'editor' | 'export' | null>(null);

  async function save(request: Omit<ExportRequest, 'session'>): Promise<void> {
    const saved = await exportReport({ ...request, session: navigation.place.path });
    if (saved) notices.show('success', [`Saved ${saved.file}`, ...saved.warnings].join('\n'));
  }

  const views = Object.fromEntries(SESSION_VIEWS.map((view) => [view, () => navigation.show({ view })]));
  const actions: Record<CommandId, () => unknown> = {
    ...(views as Record<SessionView, () => void>),
    open: () => navigation.chooseFolder(),
    import: () => importing.choose('files'),
    importFolders: () => importing.choose('folders'),
    home: () => navigation.go({ page: 'home' }),
    export: () => (dialog.value = 'export'),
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
