// `npm run hil:arm64`: runs the installed package on Debian's arm64 Node under qemu-user, and replays its
// records on this computer.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../src/schema/usage-error.js';
import type { Arm64Job } from './arm64-trial.js';
import { debianRoot } from './debian.js';
import { isolate, launch } from './launch.js';
import { installFor } from './package.js';

await launch({
  name: 'arm64',
  description: 'Make records with the package on an emulated arm64, and replay them on x64.',
  programs: ['qemu-aarch64'],
  async main({ cache, tarball, scratch, npmCache, out }) {
    if (process.arch !== 'x64') throw new UsageError(`it compares with x64, and this is ${process.arch}`);
    const debian = await debianRoot(cache, 'arm64', [
      '--variant=extract',
      '--architectures=arm64',
      '--include=nodejs',
    ]);
    // Packages that are only unpacked lack this link, through which a program finds its loader.
    if (!existsSync(join(debian, 'lib'))) symlinkSync('usr/lib', join(debian, 'lib'));
    const install = (cpu: string) => installFor(cpu, tarball, { prefix: join(scratch, cpu), npmCache });
    const job: Arm64Job = { debian, arm64: await install('arm64'), x64: await install('x64'), scratch, out };
    // A user namespace has a binfmt_misc of its own, so this computer's handlers stay as they are.
    return isolate('arm64-trial.ts', job, ['--map-root-user']);
  },
});
