import { stripVTControlCharacters } from 'node:util';
import { Secrets } from '../../shared/redaction/secrets';

const MAX_LENGTH = 20_000;

/** The end of what a build has printed. A command that it echoes names the secrets that a later line may repeat. */
export class BuildOutput {
  private readonly secrets = new Secrets();
  private kept = '';

  add(text: string): void {
    const all = this.kept + text;
    const lines = all.slice(this.kept.lastIndexOf('\n') + 1).split('\n');
    for (const line of lines.slice(0, -1)) this.secrets.learn(stripVTControlCharacters(line));
    // A cut inside a word could part a value from its name.
    this.kept = all.length > MAX_LENGTH ? all.slice(-MAX_LENGTH).replace(/^.*\n|^\S*/, '') : all;
  }

  text(): string {
    return this.secrets.inText(stripVTControlCharacters(this.kept));
  }
}
