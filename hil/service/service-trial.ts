// The trial of `hil:service`, in namespaces of its own:
//
//   vehicle ── /dev/serial0 ── [ container: systemd, baudguard.service ] ── agent, operator
import { copyFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Timeline } from '../flight/timeline.js';
import { Container } from './container.js';
import { FAULTS } from './faults.js';
import { FOLLOW_PAGE } from './follow-page.js';
import { HARDENING } from './hardening.js';
import type { Footing } from './launch.js';
import { SHARED_CACHE } from './package.js';
import { STATE_DIR, USER } from './pi.js';
import { PRIORITIES } from './priorities.js';
import { runStages } from './stages.js';
import { Vehicle } from './vehicle.js';

export interface ServiceJob extends Footing {
  debian: string;
  cgroup: string;
  /** npm's cache is keyed by it. */
  registry: string;
}

/** Those of the page that the simulator has. */
const PARAMETERS = { COM_OBL_RC_ACT: 5, COM_RC_OVERRIDE: 3 };

const { page, tarball, npmCache, scratch, out, debian, cgroup, registry } = JSON.parse(
  process.argv[2] ?? '',
) as ServiceJob;
process.on('SIGINT', () => process.exit(1));

const container = new Container(scratch, cgroup, new Timeline(out));
await container.flash(debian);
container.write('/etc/hostname', 'localhost\n');
await container.powerOn();
await container.untilBooted();

// A first user as Raspberry Pi OS makes one, and an npm that needs no network.
await container.run(`useradd --create-home --shell /bin/bash --groups adm,dialout ${USER}`);
container.write(`/etc/sudoers.d/${USER}`, `${USER} ALL=(ALL) NOPASSWD: ALL\n`);
container.write('/root/.npmrc', `offline=true\n${SHARED_CACHE}\nregistry=${registry}\n`);
mkdirSync(join(container.root, 'root/.npm'));
cpSync(join(npmCache, '_cacache'), join(container.root, 'root/.npm/_cacache'), { recursive: true });
copyFileSync(tarball, join(container.root, 'home', USER, basename(tarball)));

const vehicle = new Vehicle(join(container.dev, 'serial0'), {
  autopilot: 'px4',
  radio: true,
  parameters: PARAMETERS,
});
const passed = await runStages(
  { ...FOLLOW_PAGE, ...FAULTS, ...HARDENING, ...PRIORITIES },
  { container, vehicle, page, token: '' },
);

const journal = await container.attempt('journalctl --output short-precise');
writeFileSync(join(out, 'journal.txt'), journal.stdout);
const records = join(container.root, STATE_DIR, 'logs');
if (existsSync(records)) cpSync(records, join(out, 'record'), { recursive: true });
console.log(`The journal, the records and each command's output are in ${out}`);
process.exit(passed ? 0 : 1);
