// A healthy flight's state, to be changed by hand and shown to one function.
import { readSnapshot } from '../../src/kernel/snapshot.js';
import { flightOf } from '../../src/kernel/step.js';
import { Rig } from './rig.js';

const hovers = new Map();

/** The agent hovers 30 m up in its setpoint mode, until `change` says otherwise. */
export function situation(autopilot, change?) {
  if (!hovers.has(autopilot)) {
    const rig = new Rig(autopilot, { airborne: 30 }).run(3);
    hovers.set(autopilot, {
      snapshot: rig.kernel.snapshot(),
      config: rig.config,
    });
  }
  const { snapshot, config } = hovers.get(autopilot);
  const links = { autopilot: ['autopilot'], agent: ['agent'], operator: [] };
  const step = {
    config: { ...config },
    links,
    state: readSnapshot(snapshot),
    timeNs: 3e9,
    nowS: 3,
    effects: [],
  };
  const flight = flightOf(step);
  change?.(flight);
  return flight;
}

export const all =
  (...changes) =>
  (flight) =>
    changes.forEach((change) => change(flight));

export const state = (fields) => (flight) => Object.assign(flight.state, fields);
export const vehicle = (fields) => (flight) => Object.assign(flight.vehicle, fields);
export const supervisor = (fields) => (flight) => Object.assign(flight.state.supervisor.state, fields);
export const modes = (fields) => (flight) => Object.assign(flight.state.supervisor.modes, fields);
export const seen = (fields) => (flight) => Object.assign(flight.state.supervisor.modes.seen, fields);
export const landed = (name, atS = 3) =>
  all(
    vehicle({ landed: { state: name, atS } }),
    seen({ airborne: name !== 'on_ground', landing: name === 'landing' }),
  );
export const human = (name) => all(supervisor({ name: 'human_flies', human: name }), modes({ owner: name }));

export const LATCH = { cause: 'fault_persists', sinceS: 3 };
export const KILLED = supervisor({ latch: { cause: 'killed', sinceS: 2.5 } });
export const LATCHED = supervisor({ name: 'latched', hold: {}, latch: LATCH, fallback: 'brake' });
export const STARTING = state({ notReady: 'starting' });
export const PILOT = human('pilot');
export const DOUBTED = state({ level: 'uncertain', decision: 'hold' });
