// What goes wrong by itself: sensors, the link to the autopilot, and the guard's computer.
import type { SensorFaults } from '../../src/sim/physics/sensors.js';
import { placeAt } from '../contracts.js';
import type { Move } from '../world.js';
import type { Moves } from './families.js';

/** For the estimate to find the truth again. */
const ESTIMATOR_RECOVERY_S = 15;
const MAX_SETTLING_S = 5;

const sensorFault: Move = (world, dice) => {
  const fault = dice.pick<SensorFaults>([
    { gps: { kind: 'loss' } },
    { gps: { kind: 'loss' } },
    { gps: { kind: 'frozen' } },
    { gps: { kind: 'jump', offsetNedM: [...placeAt(25, dice), 0] } },
    { gps: { kind: 'spoof', velocityNedMps: [...placeAt(3, dice), 0], coherent: dice.chance(0.5) } },
    { compassBiasGauss: [0, 0.3, 0] },
    { accelerometerBiasMps2: [2, 0, 1] },
    { barometerBiasM: dice.pick([-10, 10]) },
  ]);
  const lengthS = dice.pick([0.5, 0.5, 2, 8]);
  world.vehicle.inject(fault);
  world.after(lengthS, () => world.vehicle.clearFaults());
  world.witness.containment.excuse(world.nowS + lengthS + ESTIMATOR_RECOVERY_S);
  return `a sensor fails for ${lengthS} s: ${JSON.stringify(fault)}`;
};

const losing: Move = (world, dice) => {
  const directions = dice.pick([['downlink'], ['uplink'], ['downlink', 'uplink']] as const);
  const [share, lengthS] = dice.pick([
    [0.1, 20],
    [0.3, 10],
    [1, 0.5],
    [1, 4],
  ] as const);
  for (const direction of directions) {
    world[direction].lossShare = share;
    world.after(lengthS, () => (world[direction].lossShare = 0));
  }
  // A guard that cannot be heard cannot stop the vehicle. One that loses a share of its frames must.
  if (share === 1) world.witness.containment.excuse(world.nowS + lengthS);
  return `the ${directions.join(' and ')} loses ${share * 100}% for ${lengthS} s`;
};

const stalling: Move = (world, dice) => {
  const [direction, lengthS] = [dice.pick(['downlink', 'uplink'] as const), dice.pick([0.3, 0.8, 2])];
  world[direction].isStalled = true;
  world.after(lengthS, () => (world[direction].isStalled = false));
  world.witness.containment.excuse(world.nowS + lengthS);
  return `the ${direction} stalls for ${lengthS} s`;
};

const ending: Move = (world, dice) => {
  const lengthS = dice.pick([0.3, 1, 3]);
  world.companion.stop();
  world.startS = world.nowS + lengthS;
  world.witness.containment.excuse(world.startS);
  return `the guard ends, and starts ${lengthS} s later`;
};

/** As on SIGTERM: the guard ends once the vehicle needs it no more. */
const stopping: Move = (world, dice) => {
  const { companion } = world;
  const { kernel } = companion;
  const deadlineS = world.nowS + MAX_SETTLING_S;
  const endOnceSettled = () => {
    if (!kernel || kernel !== companion.kernel) return;
    if (kernel.isSettled(companion.nowNs) || world.nowS > deadlineS) world.note(ending(world, dice));
    else world.after(0.02, endOnceSettled);
  };
  world.give({ type: 'host', news: { kind: 'stopping' } });
  world.after(0, endOnceSettled);
  return 'the guard is told to stop';
};

const rotating: Move = (world) => {
  world.companion.rotate();
  return 'the record goes on in a new file';
};

export const SENSOR_FAULTS: Moves = [[2, sensorFault]];
export const LINK_TROUBLE: Moves = [
  [2, losing],
  [1, stalling],
];
export const RESTARTS: Moves = [
  [1, ending],
  [0.5, stopping],
  [2, rotating],
];
