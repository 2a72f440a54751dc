// Test files share their modules, so a helper's files must outlive the test file that first loaded it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Runs once, before any test file. `inject('runFolder')` names a folder that is removed after the last. */
export default function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), 'baudguard-test-'));
  provide('runFolder', folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
