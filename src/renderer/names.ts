import type { TableId } from '../shared/tables';

export const folderName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? path;

/** Whether a column has names with scopes, whose end tells them apart. */
export const isScoped = (table: TableId, key: string): boolean =>
  key === 'function' || key === 'template' || (table === 'generics' && key === 'name');

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const formatDate = (iso: string): string => dates.format(new Date(iso));
