import type { Manifest } from '../manifest';
import type { RecordSettings } from '../settings';
import { asCommandLine, REDACTED, redactArguments } from './arguments';
import { isSecretName } from './names';

/** Anything shorter is everywhere, so it is taken out only where it has its name. */
const SHORTEST = 4;
/** A value this long is no part of another word by chance. */
const DISTINCTIVE = 8;

/** A file or a variable that has the secret. The words of its name are common ones. */
const ELSEWHERE = /^(~?\/[\w.-]+\/[\w./-]+|\$\{?\w+\}?)$/;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Longest first, so that no part of a value is left. The mark matches too, so that nothing matches inside it. */
function patternOf(values: Iterable<string>): RegExp {
  const sources = [...values, REDACTED]
    .sort((a, b) => b.length - a.length)
    .map((value) =>
      value.length >= DISTINCTIVE ? escaped(value) : `(?<![A-Za-z\\d])${escaped(value)}(?![A-Za-z\\d])`,
    );
  return new RegExp(sources.join('|'), 'g');
}

/** Applies a change to each of the settings that hold arguments. */
export function mapArguments(
  settings: RecordSettings,
  change: (text: string, read: (other: RecordSettings) => string) => string,
): RecordSettings {
  const changed = (read: (other: RecordSettings) => string): string => change(read(settings), read);
  const { against } = settings;
  return {
    ...settings,
    flags: changed(({ flags }) => flags),
    configureArgs: changed(({ configureArgs }) => configureArgs),
    buildCommand: changed(({ buildCommand }) => buildCommand),
    prepare: changed(({ prepare }) => prepare),
    against: against?.flags ? { ...against, flags: changed((one) => one.against?.flags ?? '') } : against,
  };
}

export const holdsRedacted = (value: string | RecordSettings): boolean =>
  JSON.stringify(value).includes(REDACTED);

/** The secrets that have been seen with their names, so that they are also known where they stand alone. */
export class Secrets {
  /** Split at quotes and backslashes, which each shell and compiler spells in its own way. */
  readonly #values = new Set<string>();
  /** A diagnostic names the one token of a value that it cannot make sense of. */
  readonly #tokens = new Set<string>();
  readonly #repeated = new Set<string>();
  #patterns: { values: RegExp; withTokens: RegExp } | null = null;

  learn(command: string | readonly string[]): this {
    redactArguments(typeof command === 'string' ? command : asCommandLine(command), (value) => {
      // The second is a URL's password, and the third what a shell would take of `TOKEN=value;make`.
      for (const part of [value, value.replace(/^[^:/]*:(?!\/)/, ''), value.replace(/[;&|)].*/s, '')])
        this.#add(this.#values, part.split(/["'\\\n]/), SHORTEST);
      if (!ELSEWHERE.test(value)) this.#add(this.#tokens, value.split(/\W/), SHORTEST);
    });
    return this;
  }

  learnSettings(settings: RecordSettings): this {
    mapArguments(settings, (text) => (this.learn(text), text));
    return this;
  }

  /** A build hands a variable to the compiler under any name that it likes. */
  learnEnvironment(env: Record<string, string | undefined>): this {
    for (const [name, value = ''] of Object.entries(env))
      if (isSecretName(name) && !value.startsWith('/'))
        this.#add(this.#values, value.split(/["'\\\n]/), DISTINCTIVE);
    return this;
  }

  learnCall({ options, env }: { options: readonly string[][]; env: Record<string, string> }): this {
    return this.learn(options.flat()).learnEnvironment(env);
  }

  learnValues(values: readonly string[]): this {
    this.#add(this.#values, values, SHORTEST);
    return this;
  }

  /** The values that a command had under another name, and that cannot be learned from it again. */
  repeatedValues(): string[] {
    return [...this.#repeated];
  }

  inCommand(commandLine: string): string {
    return this.replaceValues(redactArguments(commandLine), (value) => (this.#repeated.add(value), REDACTED));
  }

  /** For diagnostics, notes and a build's output. */
  inText(text: string): string {
    const named = text.replace(/.+/g, (line) => redactArguments(line));
    if (this.#values.size === 0) return named;
    return this.#withoutCutValue(named).replace(this.#compiled().withTokens, REDACTED);
  }

  inSettings(settings: RecordSettings): RecordSettings {
    return mapArguments(settings, (text) => this.inCommand(text));
  }

  inManifest(manifest: Manifest): Manifest {
    const notes = manifest.notes.map((note) => ({ ...note, text: this.inText(note.text) }));
    return { ...manifest, options: this.inSettings(manifest.options), notes };
  }

  replaceValues(text: string, standIn: (value: string) => string): string {
    if (this.#values.size === 0) return text;
    return text.replace(this.#compiled().values, (value) => (value === REDACTED ? value : standIn(value)));
  }

  #add(known: Set<string>, parts: readonly string[], shortest: number): void {
    for (const part of parts.map((one) => one.trim())) {
      if (part.length < shortest || known.has(part)) continue;
      known.add(part);
      this.#patterns = null;
    }
  }

  #compiled(): { values: RegExp; withTokens: RegExp } {
    return (this.#patterns ??= {
      values: patternOf(this.#values),
      withTokens: patternOf([...this.#values, ...this.#tokens]),
    });
  }

  /** A message that was shortened may end in the middle of a value. */
  #withoutCutValue(text: string): string {
    if (!text.endsWith('…')) return text;
    const kept = text.slice(0, -1);
    for (const value of this.#values) {
      const start = kept.lastIndexOf(value.slice(0, SHORTEST));
      if (start >= 0 && value.startsWith(kept.slice(start))) return `${kept.slice(0, start)}${REDACTED}…`;
    }
    return text;
  }
}

/** For a message of which nothing else is known. */
export const redactText = (text: string): string => new Secrets().learn(text).inText(text);
