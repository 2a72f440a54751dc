import { SimulatedVehicle } from '../../src/sim/simulated-vehicle.js';
import type { Autopilot } from '../firmware/firmware.js';
import { SLICE_S, type Aircraft, type Conditions } from './aircraft.js';

/** baudguard's own imitation of an autopilot, in place of firmware. */
export function simulatedAircraft(autopilot: Autopilot, { seed, wind, hoverThrust }: Conditions): Aircraft {
  const vehicle = new SimulatedVehicle({ autopilot, seed, wind, hoverThrust });
  let slices = 0;
  return {
    autopilot,
    readyS: 3,
    get truth() {
      return vehicle.truth;
    },
    advance: () => Promise.resolve(vehicle.advanceTo(++slices * SLICE_S)),
    receive: (frame) => vehicle.receive(frame),
    setFaults(faults) {
      vehicle.clearFaults();
      vehicle.inject(faults);
    },
    stop: () => Promise.resolve(),
  };
}
