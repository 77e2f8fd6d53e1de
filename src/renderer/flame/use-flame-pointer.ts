import { onScopeDispose, type Ref, type ShallowRef, shallowRef } from 'vue';
import type { Range } from '../../shared/flames';
import { RULER_HEIGHT, type View } from './rows';
import { between, valueAt } from './viewport';

const WHEEL_ZOOM = 0.003;
const DRAG_THRESHOLD = 4;

/** A click may open the details over the place where the second half of a double click would land. */
const DOUBLE_CLICK_MS = 280;

interface Point {
  x: number;
  y: number;
}

interface Actions {
  view: Readonly<Ref<View>>;
  move: (rightPixels: number, downPixels: number) => void;
  zoomBy: (factor: number, about: Point) => void;
  canSummarise: () => boolean;
  summarise: (range: Range) => unknown;
  click: () => unknown;
  /** Follows a click that no second one has followed. */
  settledClick: () => unknown;
  doubleClick: () => unknown;
}

interface FlamePointer {
  pointer: ShallowRef<Point | null>;
  /** The range that is being dragged out, on the ruler or with Shift. */
  dragged: ShallowRef<Range | null>;
  listeners: Record<string, (event: never) => void>;
}

export function useFlamePointer({ view, move, zoomBy, ...actions }: Actions): FlamePointer {
  const pointer = shallowRef<Point | null>(null);
  const dragged = shallowRef<Range | null>(null);
  let press: { distance: number; rangeStart: number | null } | null = null;
  let timer: number | undefined;
  onScopeDispose(() => clearTimeout(timer));

  const listeners = {
    wheel(event: WheelEvent): void {
      event.preventDefault();
      if (event.ctrlKey || event.metaKey)
        zoomBy(Math.exp(event.deltaY * WHEEL_ZOOM), { x: event.offsetX, y: event.offsetY });
      else if (event.shiftKey) move(event.deltaX + event.deltaY, 0);
      else move(event.deltaX, event.deltaY);
    },
    pointerdown({ offsetX: x, offsetY: y, shiftKey, button, pointerId, target }: PointerEvent): void {
      clearTimeout(timer);
      pointer.value = { x, y };
      if (button !== 0) return;
      const marksRange = (shiftKey || y < RULER_HEIGHT) && actions.canSummarise();
      press = { distance: 0, rangeStart: marksRange ? valueAt(view.value, x) : null };
      (target as HTMLElement).setPointerCapture(pointerId);
    },
    pointermove({ offsetX: x, offsetY: y }: PointerEvent): void {
      const before = pointer.value;
      pointer.value = { x, y };
      if (!press || !before || (press.distance += Math.hypot(before.x - x, before.y - y)) < DRAG_THRESHOLD)
        return;
      if (press.rangeStart === null) move(before.x - x, before.y - y);
      else dragged.value = between(press.rangeStart, valueAt(view.value, x));
    },
    pointerup(): void {
      if (dragged.value) actions.summarise(dragged.value);
      else if (press && press.distance < DRAG_THRESHOLD) {
        actions.click();
        timer = setTimeout(actions.settledClick, DOUBLE_CLICK_MS);
      }
    },
    lostpointercapture: (): void => void (press = dragged.value = null),
    pointerleave: (): void => void (pointer.value = null),
    dblclick(): void {
      clearTimeout(timer);
      actions.doubleClick();
    },
  };
  return { pointer, dragged, listeners };
}
