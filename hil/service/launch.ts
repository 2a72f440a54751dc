// What `hil:service` and `hil:arm64` share: their flags, the package, and a process of its own for the trial.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { UsageError } from '../../src/schema/usage-error.js';
import { ISOLATED } from '../firmware/isolation.js';
import { type InstallPage, readInstallPage } from './install-page.js';
import { pack } from './package.js';

export interface Footing {
  page: InstallPage;
  tarball: string;
  /** Kept between runs. */
  cache: string;
  npmCache: string;
  /** Removed after this run. */
  scratch: string;
  /** For the person who has to find out why it failed. */
  out: string;
}

interface Launch {
  name: string;
  description: string;
  programs: readonly string[];
  /** Resolves to the exit code. */
  main: (footing: Footing) => Promise<number>;
}

export async function launch({ name, description, programs, main }: Launch): Promise<void> {
  const flags = new Command(`npm run hil:${name} --`)
    .description(description)
    .option('--package <file>', 'try this .tgz, and pack none')
    .option('--cache <dir>', 'where root file systems are kept', join(homedir(), '.cache', 'baudguard'))
    .option('--out <dir>', 'each run makes a folder here for its files', 'logs/hil')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .parse()
    .opts<{ package?: string; cache: string; out: string }>();
  // Ctrl-C reaches the children too, and this process stays to clear up after them.
  process.on('SIGINT', () => undefined);
  let scratch: string | undefined;
  try {
    if (process.getuid?.() !== 0) throw new UsageError('it mounts file systems, so run it as root, on Linux');
    const missing = ['mmdebstrap', 'unshare', 'ip', 'python3', ...programs].filter(
      (program) => spawnSync('which', [program]).status !== 0,
    );
    if (missing.length > 0) throw new UsageError(`install ${missing.join(', ')}`);
    if (flags.package !== undefined && !existsSync(flags.package))
      throw new UsageError(`--package: there is no ${flags.package}`);
    const page = readInstallPage();
    const cache = resolve(flags.cache);
    for (const folder of [cache, flags.out]) mkdirSync(folder, { recursive: true });
    scratch = mkdtempSync(join(cache, 'run-'));
    const out = mkdtempSync(resolve(flags.out, `${name}-`));
    const packed = flags.package ?? (await pack(page.pack, join(scratch, 'clone')));
    const tarball = join(out, basename(packed));
    copyFileSync(packed, tarball);
    console.log(`Trying ${tarball}\n`);
    process.exitCode = await main({ page, tarball, cache, npmCache: join(cache, 'npm'), scratch, out });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    console.error(`hil:${name}: ${error.message}`);
    process.exitCode = 2;
  } finally {
    if (scratch !== undefined) rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * Runs a module of this folder where loopback is the only network. Its mounts and its processes end with it.
 *
 * @param unshare Further flags of that program.
 */
export async function isolate(module: string, job: object, unshare: readonly string[] = []): Promise<number> {
  const path = fileURLToPath(new URL(module, import.meta.url));
  const node = [process.execPath, '--import', import.meta.resolve('tsx'), path, JSON.stringify(job)];
  const child = spawn('unshare', [...unshare, '--mount-proc', ...ISOLATED, ...node], { stdio: 'inherit' });
  process.once('SIGTERM', () => child.kill('SIGKILL'));
  await once(child, 'close');
  return child.exitCode ?? 1;
}
