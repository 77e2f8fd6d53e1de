import { type Ref, ref } from 'vue';
import { useCommands } from './stores/commands';
import { useNavigation } from './stores/navigation';
import { desktop } from './workbench';

/** Opens what is dropped on the page. The answer is true while something is held over it. */
export function useDrop(): Ref<boolean> {
  const commands = useCommands();
  const navigation = useNavigation();
  const isOver = ref(false);
  const holdsFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes('Files') ?? false;

  function open([file, ...more]: File[]): Promise<void> {
    const path = desktop?.pathOf(file);
    if (!desktop)
      throw new Error(
        'A browser does not say where a dropped file is. Choose Open folder, and give its path.',
      );
    if (!path || more.length > 0)
      throw new Error('Drop one folder, session or trace that is on this machine.');
    return navigation.open(path);
  }

  addEventListener('dragover', (event) => {
    isOver.value = holdsFiles(event);
    if (isOver.value) event.preventDefault();
  });
  addEventListener('dragleave', (event) => (isOver.value &&= event.relatedTarget !== null));
  addEventListener('drop', (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    isOver.value = false;
    void commands.attempt(() => open([...(event.dataTransfer?.files ?? [])]));
  });
  return isOver;
}
