/** An interface, or any partition. The module's other files provide nothing. */
const PROVIDES = /^\s*(?:export\s+module\s+([\w.:]+)|module\s+([\w.]+:[\w.]+))\s*[;[]/m;

/** The C++ module that a source provides. A partition's name has a colon. */
export const providedModule = (text: string): string | undefined =>
  PROVIDES.exec(text)?.slice(1).find(Boolean);

/** The modules that a source imports or implements, by their whole names. */
export function neededModules(text: string): string[] {
  const own = /^\s*(?:export\s+)?module\s+([\w.]+)/m.exec(text)?.[1] ?? '';
  const named = [...text.matchAll(/^\s*(?:(?:export\s+)?import|module)\s+([\w.:]+)\s*;/gm)];
  return named.map(([, name = '']) => name.replace(/^:/, `${own}:`));
}
