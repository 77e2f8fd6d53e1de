import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Everything that the tests write goes under one folder, and none of it into the user's own library. */
export default function setup() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'passlight-tests-')));
  process.env.PASSLIGHT_TEST_ROOT = root;
  process.env.PASSLIGHT_HOME = join(root, 'home');
  return () => rmSync(root, { recursive: true, force: true });
}
