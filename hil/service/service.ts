// `npm run hil:service`: follows the install page under a real systemd, and then mistreats the service.
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../src/schema/usage-error.js';
import { eventually } from './eventually.js';
import { debianRoot } from './debian.js';
import { isolate, launch } from './launch.js';
import { installFor } from './package.js';
import { attempt, run } from './program.js';
import type { ServiceJob } from './service-trial.js';

/** What Raspberry Pi OS Lite has already. */
const SYSTEM = ['systemd', 'systemd-sysv', 'dbus', 'sudo'];

/** Below this process's own, so that its limits still hold. */
async function makeCgroup(): Promise<string> {
  const { stdout: mount } = await attempt(['findmnt', '--first-only', '-n', '-t', 'cgroup2', '-o', 'TARGET']);
  const own = /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1];
  if (!mount || own === undefined) throw new UsageError('it needs control groups of version 2');
  return mkdtempSync(join(mount, own, 'baudguard-hil-'));
}

await launch({
  name: 'service',
  description: 'Install the package in a container with systemd, by the install page, and try the service.',
  programs: ['mkfs.ext4', 'nsenter', 'findmnt', 'choom', 'prlimit'],
  async main(footing) {
    const { page, cache, tarball, scratch, npmCache } = footing;
    const packages = page.node.replace(/.* install /, '').split(' ');
    console.log(
      [
        'Replaced, since the container has no network and is no Pi:',
        `  ${page.node}: mmdebstrap installs them beforehand`,
        `  ${page.serialPort}: /dev/serial0 is a pseudo-terminal`,
        ...page.tunnel.split('\n').map((tunnel) => `  ${tunnel}: the trial shares the container's loopback`),
        "npm install runs as written, from a cache that this computer's npm fills.\n",
      ].join('\n'),
    );
    const debian = await debianRoot(cache, packages.join('-'), [
      '--variant=minbase',
      `--include=${[...SYSTEM, ...packages].join()}`,
    ]);
    await installFor(process.arch, tarball, { prefix: join(scratch, 'host'), npmCache });
    const registry = await run(['npm', 'config', 'get', 'registry']);
    const cgroup = await makeCgroup();
    try {
      return await isolate('service-trial.ts', { ...footing, debian, cgroup, registry } satisfies ServiceJob);
    } finally {
      await eventually(`${cgroup} to go`, 10, () => run(['find', cgroup, '-depth', '-type', 'd', '-delete']));
    }
  },
});
