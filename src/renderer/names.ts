export const folderName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? path;

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const formatDate = (iso: string): string => dates.format(new Date(iso));
