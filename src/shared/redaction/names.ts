const SECRET_WORD =
  /passw(or)?d|passphrase|secret(?!ar)|credential|^creds$|token$|^authorization$|^(api|access|app|auth|private|licen[cs]e|master|ssh)?key$|^(store|key)pass$/;

/** These mean something else inside a name, and in a compiler's own flags. */
const SECRET_ENDING = /^(pass|pwd|pw|auth|pat)$/;

/** Such a name tells of a secret, and does not hold it. */
const ABOUT_ONE =
  /^(max|min|num) | (size|len|length|bits|count|max|min|limit|t|type|file|path|dir|header|timeout|prefix)$/;

/** Warnings, features, the machine, remarks and libraries. */
const COMPILER_FLAG = /^-[WfmRl]/;

/** True if a text may hold an argument that is named like a secret, or a URL. Most commands do not. */
export const mayHoldSecret = (text: string): boolean =>
  /key|token|secret|pass(?!light)|pw|cred|auth|pat(?![a-z])|:\/\//i.test(text);

const wordsOf = (name: string): string[] =>
  name
    .replace(/^-D/, '')
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

/** The name is a variable's, or a flag with its dashes, as in `-DAPI_KEY` and `--token`. */
export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  if (COMPILER_FLAG.test(name) && !name.startsWith('-fplugin-arg-')) return false;
  if (ABOUT_ONE.test(words.join(' ')) || name === 'PWD') return false;
  return (
    words.some((word) => SECRET_WORD.test(word)) ||
    (!/^-[a-z]/.test(name) && SECRET_ENDING.test(words.at(-1) ?? ''))
  );
}

/** True for a flag whose next word is a secret. A switch such as `--with-secret` has no value. */
export const takesSecret = (flag: string): boolean =>
  /^(--(?!(no|with|without|enable|disable|use)-)[\w-]+|-(password|token|secret|(store|key)pass))$/.test(
    flag,
  ) &&
  isSecretName(flag) &&
  isSecretName(wordsOf(flag).at(-1) ?? '');

/** A switch or a small number is no secret under any name, and a comparison should show it. */
export const isSetting = (value: string): boolean => /^(\d{0,3}|on|off|true|false|yes|no)$/i.test(value);
