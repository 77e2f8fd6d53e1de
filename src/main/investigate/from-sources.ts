import { UserError } from '../../shared/errors';
import { asCommandLine } from '../../shared/redaction/arguments';
import type { RecordSettings } from '../../shared/settings';
import { displayPath } from '../platform/files';
import { configuredAs } from '../project/configured-as';
import { sourceFolderOf, workspaceAround } from '../project/source-folder';

export const inBuildFolder = (folder: string, source: string): UserError =>
  new UserError(
    `${folder} is a build folder, and a copy of it would not build a copy of the sources. Run this in ${source}, with a command that configures and builds.`,
  );

interface Request {
  root: string;
  settings: RecordSettings;
  check: string;
}

/** A patch is to the sources, so a build folder stands for those, and a member of a Cargo workspace for all of it. */
export const improvedFolder = (root: string): string => workspaceAround(root) ?? sourceFolderOf(root) ?? root;

/** The same request, as made in that folder. */
export async function fromSources(request: Request): Promise<Request> {
  const { root, settings, check } = request;
  const [source, workspace] = [sourceFolderOf(root), workspaceAround(root)];
  if (workspace) {
    const inMember = (command: string): string =>
      command && `${asCommandLine(['cd', `./${displayPath(workspace, root)}`])} && ${command}`;
    const buildCommand = inMember(settings.buildCommand || `cargo build -j${settings.jobs}`);
    return {
      root: workspace,
      settings: { ...settings, buildCommand, prepare: inMember(settings.prepare) },
      check: inMember(check),
    };
  }
  if (!source) return request;
  const like = settings.prepare ? null : await configuredAs(root, `${settings.buildCommand || 'make'} .`);
  if (!like) throw inBuildFolder(root, source);
  const { system, targets, buildType } = like;
  const folder = displayPath(source, root);
  const choice = [
    ...(buildType ? ['--config', buildType] : []),
    ...targets.flatMap((one) => ['--target', one]),
  ];
  const buildCommand = asCommandLine(
    system === 'cmake' ? ['cmake', '--build', folder, ...choice] : ['ninja', '-C', folder, ...targets],
  );
  return { root: source, settings: { ...settings, buildCommand }, check };
}
