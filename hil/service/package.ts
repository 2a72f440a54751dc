// The product as a user gets it: packed, and installed from that file.
import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './program.js';

/** With a date, every version of npm asks the registry the same question, so one can use another's cache. */
export const SHARED_CACHE = 'before=9999-01-01';

/** Runs the page's command on a copy of the files that git tracks, and resolves to the .tgz. */
export async function pack(command: string, clone: string): Promise<string> {
  console.log(`Packing: ${command}`);
  mkdirSync(clone);
  for (const file of (await run(['git', 'ls-files', '-z'])).split('\0').filter(existsSync))
    cpSync(file, join(clone, file));
  await run(['bash', '-ec', command], { cwd: clone });
  const name = readdirSync(clone).find((each) => each.endsWith('.tgz'));
  if (name === undefined) throw new Error(`"${command}" left no .tgz`);
  return join(clone, name);
}

/** Installs with this computer's npm, for any processor, and resolves to the `baudguard` command's script. */
export async function installFor(
  cpu: string,
  tarball: string,
  { prefix, npmCache }: { prefix: string; npmCache: string },
): Promise<string> {
  const flags = ['--cpu', cpu, '--prefix', prefix, '--cache', npmCache, `--${SHARED_CACHE}`, '--no-audit'];
  await run(['npm', 'install', '--global', '--ignore-scripts', ...flags, tarball]);
  return join(prefix, 'bin', 'baudguard');
}
