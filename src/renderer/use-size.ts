import { onScopeDispose, reactive, type Ref, watch } from 'vue';

export function useSize(element: Readonly<Ref<HTMLElement | null>>): { width: number; height: number } {
  const size = reactive({ width: 0, height: 0 });
  const observer = new ResizeObserver(([entry]) => {
    if (entry) Object.assign(size, { width: entry.contentRect.width, height: entry.contentRect.height });
  });
  watch(element, (target) => {
    observer.disconnect();
    if (target) observer.observe(target);
  });
  onScopeDispose(() => observer.disconnect());
  return size;
}
