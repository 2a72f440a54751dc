// What goes wrong by itself: sensors, the link to the autopilot, and the guard's computer.
import type { SensorFaults } from '../../src/sim/physics/sensors.js';
import { placeAt } from '../contracts.js';
import type { Move, Moves, World } from '../world.js';

/** For the estimate to find the truth again. */
const ESTIMATOR_RECOVERY_S = 15;
const MAX_SETTLING_S = 5;
const STALLS_S = [0.3, 0.8, 2, 4, 6, 10];

type Direction = 'uplink' | 'downlink';

/** A guard that cannot be heard, or does not run, cannot stop the vehicle. */
function cutOff({ witness, nowS }: World, lengthS: number): void {
  witness.evidence.noteTrouble(nowS + lengthS);
  witness.containment.excuse(nowS + lengthS);
}

export function failSensor(world: World, fault: SensorFaults, lengthS: number): string {
  world.vehicle.inject(fault);
  world.after(lengthS, () => world.vehicle.clearFaults());
  world.witness.containment.excuse(world.nowS + lengthS + ESTIMATOR_RECOVERY_S);
  return `a sensor fails for ${lengthS} s: ${JSON.stringify(fault)}`;
}

export function lose(world: World, directions: readonly Direction[], share: number, lengthS: number): string {
  for (const direction of directions) {
    world.loop[direction].lossShare = share;
    world.after(lengthS, () => (world.loop[direction].lossShare = 0));
  }
  if (share === 1 && directions.includes('uplink')) cutOff(world, lengthS);
  else world.witness.evidence.noteTrouble(world.nowS + lengthS);
  return `the ${directions.join(' and ')} loses ${share * 100}% for ${lengthS} s`;
}

export function stall(world: World, direction: Direction, lengthS: number): string {
  world.loop[direction].stall(lengthS);
  if (direction === 'uplink') cutOff(world, lengthS);
  else world.witness.evidence.noteTrouble(world.nowS + lengthS);
  world.witness.count(`${direction} stalls`);
  return `the ${direction} stalls for ${lengthS} s`;
}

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
  return failSensor(world, fault, dice.pick([0.5, 0.5, 2, 8]));
};

const losing: Move = (world, dice) => {
  const directions = dice.pick([['downlink'], ['uplink'], ['downlink', 'uplink']] as const);
  const [share, lengthS] = dice.pick([
    [0.1, 20],
    [0.3, 10],
    [1, 0.5],
    [1, 4],
  ] as const);
  return lose(world, directions, share, lengthS);
};

const stalling: Move = (world, dice) => stall(world, dice.pick(['downlink', 'uplink']), dice.pick(STALLS_S));

/** As behind a radio that buffers. It excuses nothing: the autopilot's clock shows it. */
const lagging: Move = (world, dice) => {
  const [delayS, lengthS] = [dice.pick([0.2, 0.5, 0.8, 2.5]), dice.pick([5, 20])];
  world.loop.downlink.delayS = delayS;
  world.after(lengthS, () => (world.loop.downlink.delayS = world.plan.linkDelayS));
  world.witness.evidence.noteTrouble(world.nowS + lengthS + delayS);
  world.witness.count('spells of late telemetry');
  return `telemetry is ${delayS} s late for ${lengthS} s`;
};

const freezing: Move = (world, dice) => {
  const lengthS = dice.pick(STALLS_S);
  world.loop.stallGuard(lengthS);
  cutOff(world, lengthS);
  world.witness.count('stalls of the guard');
  return `the guard is stalled for ${lengthS} s`;
};

function end(world: World, how: 'crash' | 'exit', lengthS: number): string {
  world.endGuard(how, lengthS);
  // It then has to hear the vehicle and read its parameters.
  world.witness.evidence.noteTrouble(world.nowS + lengthS + 1);
  cutOff(world, lengthS);
  return `the guard ends by ${how}, and starts ${lengthS} s later`;
}

const crashing: Move = (world, dice) => end(world, 'crash', dice.pick([0.3, 1, 3]));

/** As on SIGTERM: the guard ends once the vehicle needs it no more. */
const stopping: Move = (world, dice) => {
  const { loop } = world;
  const { kernel } = loop;
  const deadlineS = world.nowS + MAX_SETTLING_S;
  const endOnceSettled = () => {
    if (loop.guard === 'down' || kernel !== loop.kernel) return;
    const isDone = loop.guard === 'running' && (kernel.isSettled(loop.kernelNs) || world.nowS > deadlineS);
    if (isDone) world.note(end(world, 'exit', dice.pick([0.3, 1, 3])));
    else world.after(0.02, endOnceSettled);
  };
  world.give({ type: 'host', news: { kind: 'stopping' } });
  world.after(0, endOnceSettled);
  return 'the guard is told to stop';
};

const rotating: Move = (world) => {
  world.rotate();
  return 'the record goes on in a new file';
};

/** Which restarts the autopilot, and sometimes the guard's computer with it. */
const swappingBattery: Move = (world, dice) => {
  const { vehicle } = world;
  if (vehicle.armed || !vehicle.truth.onGround) return rotating(world, dice);
  vehicle.reboot();
  world.witness.count('battery swaps');
  return `the battery is swapped${dice.chance(0.5) ? `; ${crashing(world, dice)}` : ''}`;
};

export const SENSOR_FAULTS: Moves = [[2, sensorFault]];
export const LINK_TROUBLE: Moves = [
  [2, losing],
  [1.5, stalling],
  [1, lagging],
];
export const RESTARTS: Moves = [
  [1, crashing],
  [0.5, stopping],
  [1, freezing],
  [0.5, rotating],
  [1.5, swappingBattery],
];
