// The gate and its facts, one rule at a time. gate.test.ts sends every frame through the whole kernel.
import { expect, it } from 'vitest';
import { gateFacts } from '../../src/kernel/gate/facts.js';
import { judge, judgeAddress } from '../../src/kernel/gate/gate.js';
import {
  all,
  DOUBTED,
  human,
  KILLED,
  landed,
  LATCH,
  LATCHED,
  modes,
  PILOT,
  seen,
  situation,
  STARTING,
  state,
  supervisor,
  vehicle,
} from './situations.js';

/** Each row: the frame's class, act and mode; the facts that are true; and the verdict. */
it.each([
  ['read', 'killed', 'pass'],
  ['feed', 'killed', 'pass'],
  ['payload', 'killed', 'pass'],
  ['stream_rate', 'killed', 'pass'],
  ['never', 'disarmed onGround', 'never_allowed'],
  ['configuration', 'killed disarmed', 'pass'],
  ['configuration', 'onGround', 'only_while_disarmed'],
  ['disarm', 'killed onGround', 'pass'],
  ['disarm', '', 'only_on_the_ground'],
  ['mission_upload', 'latched disarmed', 'pass'],
  ['mission_upload', 'latched onGround', 'latched'],
  ['motion setpoint', '', 'pass'],
  ['motion setpoint', 'latched agentIsFlying positionTrusted modeIsFresh mayTakeOver', 'latched'],
  ['motion setpoint', 'latched mayPrimeOffboard', 'priming_offboard'],
  ['motion goto', 'latched mayPrimeOffboard', 'latched'],
  ['motion - setpoint', '', 'mode_reading_stale'],
  ['motion - setpoint', 'modeIsFresh', 'pass'],
  ['motion - setpoint', 'disarmed', 'pass'],
  ['motion - setpoint', 'latched modeIsFresh agentIsFlying positionTrusted', 'latched'],
  ['motion - setpoint', 'latched modeIsFresh mayTakeOver', 'taking_over'],
  ['motion - setpoint', 'latched mayTakeOver', 'latched'],
  ['land - land', 'agentIsFlying modeIsFresh', 'pass'],
  ['land - land', 'latched agentIsFlying', 'land'],
  ['land - land', 'latched modeIsFresh', 'latched'],
  ['return - return', 'latched agentIsFlying positionTrusted', 'return'],
  ['return - return', 'latched positionTrusted', 'latched'],
  ['return - return', 'latched agentIsFlying', 'position_not_trusted'],
  ['return - return', 'latched agentIsFlying positionTrusted landing', 'landing'],
])('judges %s, with "%s", as %s', (frame, truths, expected) => {
  const [frameClass, act, mode] = frame.split(' ');
  const facts = Object.fromEntries(truths.split(' ').map((name) => [name, true]));
  const bar = ['killed', 'latched'].find((name) => facts[name]);
  const { action, exception, ending, refusal } = judge({ class: frameClass, act }, mode, { ...facts, bar });
  expect(exception ?? ending ?? refusal ?? action).toBe(expected);
});

it.each([
  ['LANDING_TARGET', 'isOwnLanding agentIsFlying positionTrusted', 'own_landing'],
  ['LANDING_TARGET', 'agentIsFlying positionTrusted', 'latched'],
  ['LANDING_TARGET', 'isOwnLanding positionTrusted', 'latched'],
  ['LANDING_TARGET', 'isOwnLanding agentIsFlying', 'latched'],
  ['FOLLOW_TARGET', 'isOwnLanding agentIsFlying positionTrusted', 'latched'],
])('judges %s under a bar, with "%s", as %s', (name, truths, expected) => {
  const facts = Object.fromEntries(truths.split(' ').map((each) => [each, true]));
  const { exception, refusal } = judge({ class: 'motion', name }, undefined, { ...facts, bar: 'latched' });
  expect(exception ?? refusal).toBe(expected);
});

it.each([
  ['land', 2, 1, '', 'other_vehicle'],
  ['read', 2, 1, '', 'other_vehicle'],
  ['read', 255, 1, 'isReport', 'pass'],
  ['feed', 1, 1, '', 'pass'],
  ['land', 0, 1, '', 'pass'],
  ['feed', 2, undefined, '', 'pass'],
  ['land', 0, 1, 'reachesNeighbour', 'other_vehicle'],
  ['feed', 0, 1, 'reachesNeighbour', 'pass'],
  ['read', 0, 1, 'hasBorrowedIds', 'borrowed_ids'],
  ['feed', 0, 1, 'hasBorrowedIds', 'pass'],
])(
  'judges %s for system %s, where ours is %s, with "%s", as %s',
  (frameClass, targetSystem, systemId, truth, expected) => {
    const { action, refusal } = judgeAddress(
      { class: frameClass, targetSystem },
      { [truth]: true },
      { systemId },
    );
    expect(refusal ?? action).toBe(expected);
  },
);

it.each([
  [undefined, all()],
  ['killed', all(KILLED, PILOT)],
  ['pilot_has_the_vehicle', all(PILOT, supervisor({ latch: LATCH }))],
  ['pilot_has_the_vehicle', human('operator')],
  ['failsafe_has_the_vehicle', human('failsafe')],
  ['latched', LATCHED],
  ['not_ready', STARTING],
  ['guard_stopping', state({ stopping: true })],
  ['state_not_trusted', DOUBTED],
])('bars motion at once, whatever the last cycle decided: %s', (bar, change) => {
  expect(gateFacts(situation('px4', change)).bar).toBe(bar);
});

const PX4_POSITION = 3 << 16;
const PX4_OFFBOARD = 6 << 16;
const PX4_LAND = (4 << 16) + (6 << 24);
const DISARMED = all(vehicle({ armed: false }), landed('on_ground'));
const MANUAL = vehicle({ mode: PX4_POSITION, intendedMode: PX4_POSITION });
const BLIND = vehicle({ modeS: 0 });
const UNTRUSTED = [KILLED, STARTING, DOUBTED, BLIND];
const FIRST_TURN = all(
  PILOT,
  modes({ agentHasFlown: false }),
  ({ config }) => (config.agent_may_take_over = true),
);

/** Each row: a fact, what makes it true, and each change that alone makes it false again. */
it.each([
  [
    'disarmed',
    DISARMED,
    [
      vehicle({ armed: true }),
      modes({ arming: { sentS: 3 } }),
      vehicle({ heartbeatS: -1 }),
      landed('in_air'),
    ],
  ],
  ['disarmed', all(DISARMED, landed('in_air', 0)), []],
  ['onGround', landed('on_ground'), [landed('on_ground', 1), landed('landing')]],
  ['onGround', all(DISARMED, landed('in_air', 0)), []],
  ['modeIsFresh', all(), [seen({ atS: 2.7 }), modes({ owner: 'unknown' }), human('operator')]],
  ['modeIsFresh', PILOT, [seen({ atS: 2.7 })]],
  [
    'agentIsFlying',
    all(),
    [
      KILLED,
      PILOT,
      supervisor({ latch: { cause: 'operator_stop' } }),
      state({ stopping: true }),
      landed('on_ground'),
    ],
  ],
  ['landing', landed('landing'), [landed('in_air')]],
  ['landing', supervisor({ name: 'ending', ending: 'land' }), [supervisor({ ending: 'return' })]],
  ['landing', supervisor({ name: 'descending' }), [LATCHED]],
  [
    'isOwnLanding',
    all(state({ ownLanding: { link: 'agent' } }), vehicle({ mode: PX4_LAND })),
    [state({ ownLanding: { link: 'other' } }), state({ ownLanding: undefined }), MANUAL],
  ],
  [
    'mayPrimeOffboard',
    MANUAL,
    [
      ...UNTRUSTED,
      vehicle({ mode: PX4_OFFBOARD }),
      vehicle({ intendedMode: PX4_OFFBOARD }),
      vehicle({ intendedMode: undefined }),
      (flight) =>
        (flight.autopilot = {
          ...flight.autopilot,
          needsSetpointsFirst: false,
        }),
    ],
  ],
  [
    'mayTakeOver',
    FIRST_TURN,
    [
      ...UNTRUSTED,
      ({ config }) => (config.agent_may_take_over = false),
      human('operator'),
      modes({ agentHasFlown: true }),
      supervisor({ latch: LATCH }),
      vehicle({ failsafe: true }),
      landed('on_ground'),
      landed('landing'),
    ],
  ],
])('takes %s for true only when every part of it is', (fact, base, spoilers) => {
  const under = (change) => gateFacts(situation('px4', all(base, change)), 'agent')[fact];
  expect([all(), ...spoilers].map(under)).toEqual([true, ...spoilers.map(() => false)]);
});
