// What the stages of `hil:service` work with, and what they all ask of it.
import { until } from '../flight/clock.js';
import type { Container } from './container.js';
import type { InstallPage } from './install-page.js';
import type { Vehicle } from './vehicle.js';

/** The person who follows the page. */
export const USER = 'pi';
export const STATE_DIR = '/var/lib/baudguard';

export interface Pi {
  readonly container: Container;
  readonly vehicle: Vehicle;
  readonly page: InstallPage;
  /** The operator's, once the page has made it. */
  token: string;
}

/** A property of the unit, as `systemctl show` names it. */
export function unitProperty({ container }: Pi, name: string): Promise<string> {
  return container.run(`systemctl show --value --property ${name} baudguard`);
}

/** The ids of the unit's processes, as the container knows them. */
export const UNIT_PIDS = '$(cat /sys/fs/cgroup/system.slice/baudguard.service/cgroup.procs)';

/** The process of the API and the ledger. */
export function childPid({ container }: Pi): Promise<string> {
  const isIt = 'grep -qsx node /proc/$pid/comm && grep -qs service/main.js /proc/$pid/cmdline';
  return container.run(`for pid in ${UNIT_PIDS}; do if ${isIt}; then echo $pid; fi; done`);
}

export async function fly({ vehicle }: Pi): Promise<void> {
  vehicle.agentWants = 'fly';
  await until('the agent to fly', 30, () => vehicle.isFlownByAgent);
}

export function untilLanded({ vehicle }: Pi): Promise<boolean> {
  return until('the landing', 60, () => !vehicle.simulator.armed);
}
