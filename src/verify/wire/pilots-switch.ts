// No request of the guard's crosses the pilot's switch, and PX4's repair gives back only what the pilot chose.
import type { Fault } from './fault.js';
import { describeMode, takesSetpoints } from './modes.js';
import type { Scene } from './scene.js';

/** The `mode_request` of the repair. */
export const REPAIR = 'pilot';

/** The repair is the one thing that may be sent to a pilot's vehicle. */
export function faultInRepair({ vehicle, control }: Scene, mode: number): Fault | undefined {
  if (!vehicle) return undefined;
  const named = describeMode(vehicle.make, mode);
  const fault = (why: string): Fault => [
    'repair_not_allowed',
    `mode ${named} was requested as the pilot's, but ${why}`,
    { mode: named },
  ];
  if (!vehicle.traits.isRepaired) return fault('only PX4 needs that');
  if (!control.spend('repair')) return fault('no switch has moved since the last such request');
  if (!vehicle.radio.mayChoose(mode)) return fault('no switch stands there');
  if (vehicle.isInFailsafe) return fault('a failsafe had the vehicle');
  return control.mayBeOurMode
    ? undefined
    : fault('neither the guard nor the agent had asked for the present mode');
}

export function faultInCrossing({ vehicle, control, isFormat2 }: Scene, nowNs: number): Fault | undefined {
  if (isFormat2 || !vehicle?.radio.isLive(nowNs) || !control.switchSpokeLast) return undefined;
  const mode = vehicle.radio.movingTo;
  if (mode === undefined || takesSetpoints(vehicle.make, mode)) return undefined;
  const named = describeMode(vehicle.make, mode);
  return ['request_crossed_switch', `a mode was requested as the pilot's switch moved to mode ${named}`];
}
