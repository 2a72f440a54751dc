import { mkdtempSync, rmSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBinary } from '../firmware/binaries.js';
import { AUTOPILOTS, type Autopilot } from '../firmware/firmware.js';
import type { Aircraft, Conditions } from './aircraft.js';
import { LockstepArduCopter } from './ardupilot.js';
import { ArduCopterOnItsOwnPhysics } from './ardupilot-own.js';
import { LockstepPx4 } from './px4.js';
import { simulatedAircraft } from './simulator.js';

/** The two firmwares on our physics, ArduCopter on its own, and our simulator's imitation of each. */
export const MODELS = [...AUTOPILOTS, 'own-ardupilot', 'sim-px4', 'sim-ardupilot'] as const;
export type Model = (typeof MODELS)[number];

const FIRMWARES = {
  px4: LockstepPx4,
  ardupilot: LockstepArduCopter,
  'own-ardupilot': ArduCopterOnItsOwnPhysics,
};

export const isFirmware = (model: Model): model is keyof typeof FIRMWARES => model in FIRMWARES;
export const autopilotOf = (model: Model): Autopilot => (model.endsWith('px4') ? 'px4' : 'ardupilot');

/** Boots an aircraft for one flight. The firmware's folder is kept only if the flight fails. */
export async function withAircraft<Result>(
  model: Model,
  conditions: Conditions,
  fly: (aircraft: Aircraft) => Promise<Result>,
): Promise<Result> {
  if (!isFirmware(model)) return fly(simulatedAircraft(autopilotOf(model), conditions));
  if (Object.keys(networkInterfaces()).join() !== 'lo') {
    throw new Error('firmware runs only where loopback is the only network');
  }
  const installation = {
    binary: findBinary(autopilotOf(model)),
    directory: mkdtempSync(join(tmpdir(), `baudguard-${model}-`)),
    instance: Number(process.env.BAUDGUARD_INSTANCE ?? 0),
  };
  const aircraft = await FIRMWARES[model].boot(installation, conditions);
  const result = await fly(aircraft).finally(() => aircraft.stop());
  rmSync(installation.directory, { recursive: true });
  return result;
}
