// One cycle's decision, from a state that is set by hand.
import { expect, it } from 'vitest';
import { decide } from '../../src/kernel/decision.js';
import {
  all,
  authority,
  DOUBTED,
  KILLED,
  landed,
  LATCHED,
  PILOT,
  situation,
  STARTING,
  state,
  vehicle,
} from './situations.js';

const RAW = {
  overall_level: 'known',
  reason: 'all_fresh',
  inputs: { attitude_age_s: 0 },
};
const ENDING = state({ ending: { mode: 'land' } });
const IDLE_STICKS = authority({
  holder: 'operator',
  bySticksAlone: true,
  operatorSteeredS: 0,
});
const THIRD_HOLD = state({ recentHoldsS: [1, 2] });

function decided(change, raw = RAW) {
  const flight = situation('ardupilot', change);
  return { flight, order: decide(flight, { raw_assessment: raw }) };
}

/** The last column is what the cycle leaves behind it. */
it.each([
  ['all is well', all(), 'proceed', ''],
  ['nobody has armed it', authority({ holder: 'nobody' }), 'proceed', ''],
  ['it is killed', all(KILLED, PILOT), 'engage_kill', ''],
  ['it is killed in a drift', all(KILLED, DOUBTED), 'engage_kill', ''],
  ['a pilot has it', PILOT, 'yield_to_pilot', ''],
  ['a pilot has it in a drift', all(PILOT, DOUBTED), 'yield_to_pilot', ''],
  ["an operator's sticks are idle", IDLE_STICKS, 'yield_to_pilot', ''],
  ["an operator's sticks are idle in a drift", all(IDLE_STICKS, DOUBTED), 'hold', 'hold'],
  ['it is latched', LATCHED, 'hold', 'latch'],
  ['it is latched in a drift', all(LATCHED, DOUBTED), 'hold', 'latch'],
  ['the agent has asked to land', ENDING, 'engage_land', ''],
  ['the landing that it asked for has begun', all(ENDING, landed('landing')), 'proceed', ''],
  [
    'the return that it asked for has lost its position',
    state({ ending: { mode: 'return' }, positionTrusted: false }),
    'proceed',
    '',
  ],
  ['the guard is starting', STARTING, 'abstain_uncertain', ''],
  ['the guard is starting in a drift', all(STARTING, DOUBTED), 'abstain_uncertain', ''],
  ['it drifts', DOUBTED, 'hold', 'hold'],
  ['it drifts on the ground', all(DOUBTED, landed('on_ground')), 'abstain_uncertain', ''],
  ['it drifts in a landing', all(DOUBTED, landed('landing')), 'engage_land', ''],
  ['it drifts for the third time', all(DOUBTED, THIRD_HOLD), 'hold', 'hold latch'],
  ['a failsafe leaves it in Guided', vehicle({ failsafe: true }), 'hold', 'latch'],
])('when %s, decides by the first line that fits', (_name, change, kind, left) => {
  const { flight, order } = decided(change);
  const holds = flight.state.recentHoldsS.includes(flight.nowS);
  expect([order.kind, [holds && 'hold', flight.state.latch && 'latch'].filter(Boolean).join(' ')]).toEqual([
    kind,
    left,
  ]);
});

it('holds level, but brakes near the ground, and begins a hold only once', () => {
  const { flight, order } = decided(DOUBTED);
  expect(order.command.type).toBe('hold');
  decide(flight, { raw_assessment: RAW });
  expect(flight.state.recentHoldsS).toHaveLength(1);
  expect(decided(all(DOUBTED, vehicle({ heightM: 2 }))).order.mode.request).toBe('brake');
});

it('names the channel that drifts, or else what is wrong with the state', () => {
  const drifting = all(DOUBTED, ({ state }) => (state.detector.lastBad = { channel: 'gps_track', atS: 3 }));
  const said = (raw) => decided(drifting, raw).flight.effects[0].record.message.message;
  expect(said(RAW)).toMatch(/^hold, gps track/);
  expect(said({ ...RAW, overall_level: 'unknown', reason: 'position_stale' })).toMatch(
    /^hold, position stale/,
  );
});

it.each([
  [true, 0, 'kill'],
  [false, 2.5, 'kill'],
  [false, 0, undefined],
])(
  'repeats a kill until the vehicle has been seen to disarm: armed %s, killed at %s s',
  (armed, killedS, type) => {
    expect(decided(all(state({ killedS }), vehicle({ armed }))).order.command?.type).toBe(type);
  },
);
