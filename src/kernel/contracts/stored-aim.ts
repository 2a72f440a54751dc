// The autopilot goes on with a mission or a reposition while the guard restarts, so the watch must go on too.
import type { StoredAim } from '../../schema/host.js';
import type { Flight } from '../step.js';
import { flyTo } from './intent.js';
import type { Aim, RawMemory } from './memory.js';
import { STAND_STILL } from './watch.js';

const orNull = (valueM: number) => (Number.isFinite(valueM) ? valueM : null);

/** A stream's target is left out: it would change the file in every cycle, and its next frame says it again. */
export function storedAim({ aim, askedMps }: RawMemory): StoredAim | undefined {
  if (!aim || aim.task.type === 'ending') return undefined;
  const { link, version, mode, task } = aim;
  const stored = { link, version, mode, asked_mps: { ...askedMps } };
  if (task.type !== 'fly') return { ...stored, task: 'mission' };
  if (task.action === 'setpoints') return { ...stored, task: 'setpoints' };
  const [northM, eastM, downM] = task.demand.targetNedM;
  return { ...stored, task: task.action, target_ned_m: [orNull(northM), orNull(eastM), orNull(downM)] };
}

function taskOf({ task, target_ned_m: [northM, eastM, downM] = [null, null, null] }: StoredAim): Aim['task'] {
  if (task === 'mission') return { type: 'mission' };
  return task === 'setpoints' ? STAND_STILL : flyTo(task, [northM ?? NaN, eastM ?? NaN, downM ?? NaN]);
}

/** The autopilot has been told the contract's speeds, and is told again only if it flies too fast. */
export function restoreAim({ state: { raw }, nowS }: Flight, stored: StoredAim): void {
  const { link, version, mode } = stored;
  raw.askedMps = { ...stored.asked_mps };
  raw.aim = {
    ...{ link, version, mode, task: taskOf(stored), heardS: nowS, barredNedMps: undefined },
    ...{ entered: true, slowed: true, planned: true },
  };
}
