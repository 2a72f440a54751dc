// Root file systems of the Debian release that Raspberry Pi OS is made from.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../src/schema/usage-error.js';
import { run } from './program.js';

const SUITE = 'trixie';

/** Makes it with mmdebstrap, unless an earlier run has. */
export async function debianRoot(cache: string, name: string, options: readonly string[]): Promise<string> {
  const root = join(cache, `${SUITE}-${name}`);
  if (existsSync(root)) return root;
  const draft = `${root}.draft`;
  console.log(`Making ${root}`);
  mkdirSync(cache, { recursive: true });
  await run(['rm', '-rf', '--one-file-system', draft]);
  await run(['mmdebstrap', ...options, SUITE, draft, await mirror()]);
  renameSync(draft, root);
  return root;
}

async function mirror(): Promise<string> {
  const ofHost = () =>
    run(['apt-get', 'indextargets', '--format', '$(REPO_URI)', 'Label: Debian']).catch(() => '');
  const [url] = (process.env.BAUDGUARD_DEBIAN_MIRROR ?? (await ofHost())).split('\n');
  if (!url) throw new UsageError("apt knows no Debian mirror here; set BAUDGUARD_DEBIAN_MIRROR to one's URL");
  return url;
}
