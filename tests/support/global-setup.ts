import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { upgradedCopy } from './upgrading';

/** Everything that the tests write goes under one folder, and none of it into the user's own library. */
export default async function setup() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'passlight-tests-')));
  process.env.PASSLIGHT_TEST_ROOT = root;
  process.env.PASSLIGHT_HOME = join(root, 'home');
  // Node would parse these at each of hundreds of starts, and no test uses the network.
  delete process.env.NODE_EXTRA_CA_CERTS;
  for (const name of ['folder', 'deep', 'build'])
    await upgradedCopy(join('tests/fixtures/session-format-3', name), join(root, 'stored', name));
  // A teardown would run while the workers still close the windows that their tests shared.
  process.once('exit', () => rmSync(root, { recursive: true, force: true }));
}
