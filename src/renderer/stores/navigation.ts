import { defineStore } from 'pinia';
import { computed, ref } from 'vue';
import { call, desktop, unwrap } from '../workbench';

export const SESSION_VIEWS = [
  'overview',
  'focus',
  'flame',
  'time',
  'statistics',
  'hotspots',
  'memory',
] as const;
export type SessionView = (typeof SESSION_VIEWS)[number];

export interface Place {
  page: 'home' | 'project' | 'recording' | 'session';
  /** The project's or the session's folder. */
  path: string;
  view: SessionView;
  /** The chosen file, which the flame and the memory chart share. */
  unit: number | null;
  /** The choice among a view's own tabs. */
  tab: string;
}

function readPlace(): Place {
  const fields = new URLSearchParams(location.hash.slice(1));
  const unit = fields.get('unit') ?? '';
  return {
    page:
      (['project', 'recording', 'session'] as const).find((page) => page === fields.get('page')) ?? 'home',
    path: fields.get('path') ?? '',
    view: SESSION_VIEWS.find((view) => view === fields.get('view')) ?? 'overview',
    unit: /^\d+$/.test(unit) ? Number(unit) : null,
    tab: fields.get('tab') ?? '',
  };
}

/** The place lives in the address, so that a reload and the browser's history keep it. */
export const useNavigation = defineStore('navigation', () => {
  const place = ref(readPlace());
  const isBrowsingFolders = ref(false);
  /** Only a session that was recorded with a focus has that view. */
  const hasFocus = ref(false);
  addEventListener('hashchange', () => (place.value = readPlace()));

  function go(to: Partial<Place>): void {
    const fields = Object.entries(to).flatMap(([name, value]) =>
      value === null || value === '' ? [] : [[name, String(value)]],
    );
    location.hash = new URLSearchParams(fields).toString();
    place.value = readPlace();
  }

  /** Moves within the open session. */
  function show(change: Partial<Place>): void {
    go({ ...place.value, tab: change.view ? '' : place.value.tab, ...change });
  }

  async function openFolder(path: string): Promise<void> {
    const destination = await call('identify', { path });
    go({ page: destination.kind, path: destination.path });
  }

  async function chooseFolder(): Promise<void> {
    isBrowsingFolders.value = !desktop;
    const path = desktop ? unwrap(await desktop.chooseFolder()) : null;
    if (path !== null) await openFolder(path);
  }

  const unit = computed({ get: () => place.value.unit, set: (chosen) => show({ unit: chosen }) });

  return { place, unit, isBrowsingFolders, hasFocus, go, show, openFolder, chooseFolder };
});
