// Builds the package when npm installs it from a checkout or from git.
//
// For `npm install -g GIT-URL`, npm prepares its clone with a second install, which inherits -g. That one brings no
// build tools, and puts a link to the clone in place of the folder that already has the package's dependencies.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const npm = (args, cwd) => execSync(`npm ${args} --global=false --prefix .`, { cwd, stdio: 'inherit' });
const QUIETLY = '--ignore-scripts --no-audit --loglevel error';

const prefix = process.env.npm_config_global_prefix ?? '';
const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'passlight');
const isClone = /[\\/]git-clone\w+$/.test(process.cwd());
const isLinked = isClone && existsSync(installed) && realpathSync(installed) === process.cwd();

if (isLinked) {
  rmSync(installed);
  mkdirSync(installed);
}
if (!existsSync('node_modules/electron-vite')) npm(`ci --include=dev ${QUIETLY}`);
if (!isClone || !existsSync('out')) npm('run -s build');
if (isLinked) {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  writeFileSync(join(installed, 'package.json'), JSON.stringify({ dependencies, peerDependencies }));
  rmSync(join(installed, 'node_modules'), { recursive: true, force: true });
  npm(`install --no-package-lock ${QUIETLY}`, installed);
}
