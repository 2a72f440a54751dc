// A seeded flight in which the agent, an operator, a pilot and the sensors all do as they please.
import fc from 'fast-check';
import { common } from 'node-mavlink';
import { build } from '../../src/sim/protocol/codec.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, KILL, position, RESUME, Rig, velocity } from '../kernel/rig.js';

const TARGET = { targetSystem: 1, targetComponent: 1 };
const MODES = ['agent', 'brake', 'pilot', 'mission', 'land', 'return'];
const SWITCH = ['position', 'agent', 'agent', 'mission', 'land', 'brake'];
const RADIO = { positions: ['altitude', 'position', 'brake', 'land', 'mission', 'agent'] };

const FRAMES = [
  ...MODES.map((name) => (rig) => rig.setMode(name)),
  (rig) => rig.setMode('agent'),
  ...[
    ARM,
    RESUME,
    RESUME,
    command(400, [0]),
    command(22, [0, 0, 0, NaN, NaN, NaN, 8]),
    command(21, [0, 0, 0, NaN, NaN, NaN, NaN]),
    command(20),
    command(193, [0]),
    command(193, [1]),
    command(192, [-1, 1, 0, NaN, NaN, NaN, NaN]),
    position(5, 5, -20),
    build(common.ParamSet, { ...TARGET, paramId: 'GUID_OPTIONS', paramValue: 8 }),
    build(common.MissionCount, { ...TARGET, count: 0 }),
    build(common.ManualControl, { target: 1, x: 500 }),
  ].map((message) => () => message),
];

const losing = (kinds) => (rig) => {
  rig.tamper = (message) => (kinds.some((kind) => message instanceof kind) ? null : undefined);
};

const action = fc.oneof(
  fc.constantFrom(...FRAMES).map((frame) => (rig) => rig.send('agent', frame(rig))),
  fc
    .constantFrom(
      ...FRAMES,
      () => KILL,
      () => command(511, [30, -1]),
    )
    .map((frame) => (rig) => rig.send('operator', frame(rig))),
  fc.constantFrom(undefined, velocity(4), velocity(0, 2, -3), velocity(0, 0, 2)).map((setpoint) => (rig) => {
    rig.setpoint = setpoint;
  }),
  fc.tuple(fc.constantFrom('compass', 'position'), fc.constantFrom(0.5, 0.5, 2, 7)).map(
    ([sensor, seconds]) =>
      (rig) =>
        rig.falseAlarm(sensor, seconds),
  ),
  fc.constantFrom(
    ...SWITCH.map((position) => (rig) => rig.vehicle.pilotSelects(position)),
    (rig) => rig.vehicle.inject(GPS_LOSS),
    (rig) => rig.vehicle.inject({ gps: { kind: 'jump', offsetNedM: [0, 25, 0] } }),
    (rig) => rig.vehicle.clearFaults(),
    (rig) => (rig.tamper = undefined),
    ...['stop', 'land', 'resume'].map(
      (command) => (rig) => rig.govern({ type: 'order', operator: 'safety-pilot', order: { command } }),
    ),
    (rig) => rig.uplink.stall(2),
    (rig) => rig.downlink.stall(2),
    losing([common.Attitude]),
    losing([Object]),
  ),
);

const plan = fc.record({
  autopilot: fc.constantFrom(...AUTOPILOTS),
  airborne: fc.constantFrom(undefined, 2, 6, 30, 30),
  radio: fc.constantFrom(false, RADIO),
  config: fc.record({
    fallback: fc.constantFrom('auto', 'auto', 'land', 'rtl', 'brake', 'kill'),
    hold: fc.constantFrom('level', 'steady'),
    hold_timeout_s: fc.constantFrom(1, 5),
    operator_wait_s: fc.constantFrom(2, 30),
    agent_may_take_over: fc.boolean(),
    monitor: fc.constantFrom(false, false, false, false, false, true),
    baud: fc.constantFrom(
      {},
      { max_history: 8 },
      { min_outcomes: 0, downgrade_threshold: 1, max_history: 3 },
    ),
  }),
  steps: fc.array(fc.tuple(action, fc.constantFrom(0, 0.02, 0.1, 0.4, 1, 2.5)), {
    minLength: 20,
    maxLength: 20,
  }),
});

export function randomFlight(seed: number): Rig {
  const [{ autopilot, steps, ...options }] = fc.sample(plan, { seed, numRuns: 1, unbiased: true });
  const rig = new Rig(autopilot, { ...options, seed, headingRad: seed % 6 });
  rig.run(2).setpoint = velocity(2);
  // The steady hold needs some flight to learn from.
  if (options.config.hold === 'steady') rig.run(8);
  for (const [act, waitS] of steps) {
    act(rig);
    rig.run(waitS);
  }
  return rig;
}
