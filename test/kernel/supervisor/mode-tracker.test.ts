// The tracker, one rule at a time, where the order of frames is finer than the small world's cycles.
import { expect, it } from 'vitest';
import * as requests from '../../../src/kernel/supervisor/mode-requests.js';
import { seeSwitches } from '../../../src/kernel/supervisor/mode-switch.js';
import * as tracker from '../../../src/kernel/supervisor/mode-tracker.js';
import { supervise } from '../../../src/kernel/supervisor/supervisor.js';
import { ardupilot } from '../../../src/kernel/vehicle/ardupilot.js';
import { px4 } from '../../../src/kernel/vehicle/px4.js';
import { MODE } from '../../../src/kernel/vehicle/px4-modes.js';

const [AUTO, GUIDED, LOITER, LAND, BRAKE] = [3, 4, 5, 9, 17];
const SET_MODE = 176;

const read = (mode, atS = 10, more = {}) => ({
  ...{ armed: true, airborne: true, landing: false, failsafe: false },
  ...{ mode, atS, settledS: 9, radioSoundS: atS, ...more },
});
const lever = (mode) => [{ name: 'mode', position: mode, mode }];
const asked = (mode, by = 'guard', more = {}) => ({
  ...{ mode, by, command: SET_MODE, copies: 1, firstS: 10, lastS: 10, ...more },
});
const moved = (mode, more = {}) => ({
  settled: lever(GUIDED),
  liveS: 10,
  move: { to: lever(mode), mode, afterS: 10, atS: 10.04, crossed: [], isPilots: false, ...more },
});
const tried = (mode, sentS, answer = 'none') => ({ mode, command: SET_MODE, sentS, answer });
const modes = (more = {}) => ({
  ...tracker.newModeTracker(0),
  ...{ seen: read(GUIDED), owner: 'ours', switches: { settled: lever(GUIDED), liveS: 10 }, ...more },
});
const around = (radio = ardupilot.radio, inForce = NaN) => ({
  radio,
  isTakeover: (mode) => mode === inForce,
  crossedSince: () => [],
});
const link = (nowS) => ({ nowS, blind: false, roundTripS: 0, uplinkIsLive: true });

function see(last, reading, autopilot = ardupilot, finished = false) {
  const [next, ...events] = tracker.noteReading(last, reading, autopilot, () => finished);
  return { ...next, events: events.map(({ type, by }) => (by ? `${type} ${by}` : type)) };
}

it('tells two switches apart, and learns of one whose parameters come late', () => {
  const both = [...lever(GUIDED), { name: 'RC7', position: 0, mode: GUIDED }];
  const once = seeSwitches({ settled: lever(GUIDED) }, both, 1, around());
  expect([once.settled, seeSwitches(once, both, 2, around()).move]).toEqual([both, undefined]);
});

it('follows a switch through one position to the next', () => {
  expect(seeSwitches(moved(BRAKE), lever(LOITER), 10.08, around()).move.mode).toBe(LOITER);
});

it('counts the copies of a request, apart from the same mode asked for by another', () => {
  const ask = (last, by) => tracker.noteRequest(last, { mode: BRAKE, by, command: SET_MODE }, 11);
  const { pending } = ask(ask(modes({ pending: [asked(BRAKE)] }), 'operator'), 'guard');
  expect(pending.map(({ by, copies, firstS }) => [by, copies, firstS])).toEqual([
    ['operator', 1, 11],
    ['guard', 2, 10],
  ]);
});

it('lets each copy explain one change of mode, and leaves the other requests pending', () => {
  const pending = (copies) =>
    see(modes({ pending: [asked(LAND), asked(BRAKE, 'guard', { copies })] }), read(BRAKE, 10.1)).pending;
  expect([pending(1), pending(2)]).toEqual([[asked(LAND)], [asked(LAND), asked(BRAKE)]]);
});

it.each([[['operator', 'guard']], [['guard', 'operator']]])(
  "takes a mode that %s asked for to be the operator's",
  (askers) => {
    const last = modes({ pending: askers.map((by) => asked(BRAKE, by)) });
    expect(see(last, read(BRAKE, 10.1)).events).toEqual(['taken operator']);
  },
);

it.each([
  ['agent', false, GUIDED, 'ours'],
  ['operator', false, GUIDED, 'pilot'],
  ['agent', true, GUIDED, 'pilot'],
  ['agent', false, AUTO, 'pilot'],
])('when the %s asks, armed %s, for mode %i in Guided, the mode is %s', (by, armed, mode, owner) => {
  const last = modes({ owner: 'pilot', seen: read(GUIDED, 10, { armed }) });
  expect(tracker.noteRequest(last, { mode, by, command: SET_MODE }, 11).owner).toBe(owner);
});

it('keeps watching a switch that is on the move when somebody asks for a mode', () => {
  const last = modes({ switches: moved(LOITER, { crossed: [BRAKE] }) });
  const { move } = tracker.noteRequest(last, { mode: LAND, by: 'operator', command: SET_MODE }, 11).switches;
  expect(move).toMatchObject({ mode: LOITER, crossed: [] });
});

it('doubts only the last request of the command that was refused', () => {
  const last = modes({ pending: [asked(LAND), asked(BRAKE), asked(AUTO, 'agent', { command: 300 })] });
  const doubts = (accepted) =>
    tracker.noteAnswer(last, SET_MODE, accepted, true).pending.map((each) => !!each.isDoubted);
  expect([doubts(false), doubts(true)]).toEqual([
    [false, true, false],
    [false, false, false],
  ]);
});

it('takes no answer to another sender or another command for that of its own try', () => {
  const last = modes({ attempt: tried(BRAKE, [10]) });
  const answers = [
    [SET_MODE, false],
    [400, true],
  ].map(([id, toGuard]) => tracker.noteAnswer(last, id, false, toGuard));
  expect(answers.map(({ attempt }) => attempt.answer)).toEqual(['none', 'none']);
});

it('takes its try for accepted when that mode shows, and no other', () => {
  const answer = (mode) =>
    see(modes({ pending: [asked(BRAKE)], attempt: tried(mode, [10]) }), read(BRAKE, 10.1)).attempt.answer;
  expect([answer(BRAKE), answer(LAND)]).toEqual(['accepted', 'none']);
});

it.each([
  ['guard', [MODE.Hold]],
  ['operator', []],
])("counts the %s's request as crossing a switch whose channel shows later: %j", (by, crossed) => {
  const last = modes({
    seen: read(MODE.Offboard),
    pending: [asked(MODE.Hold, by), asked(MODE.Land, 'operator')],
  });
  const landed = see(last, read(MODE.Hold, 10.04), px4);
  expect(tracker.noteSwitches(landed, lever(MODE.Position), 10.05, px4).switches.move.crossed).toEqual(
    crossed,
  );
});

it.each([
  [MODE.Position, false, true],
  [MODE.Position, true, false],
  [MODE.Altitude, false, false],
])(
  "takes a channel that shows after mode %i, failsafe %s, for the pilot's: %s",
  (mode, failsafe, isPilots) => {
    const followed = see(modes({ seen: read(MODE.Offboard) }), read(mode, 10.04, { failsafe }), px4);
    expect(tracker.noteSwitches(followed, lever(MODE.Position), 10.05, px4).switches.move.isPilots).toBe(
      isPilots,
    );
  },
);

it.each([
  [10.1, [LAND]],
  [10.3, [BRAKE, LAND]],
])('with its own mode seen at %f s, a switch of 10 s may still be crossed by %j', (atS, crossed) => {
  const last = modes({ pending: [asked(BRAKE)], switches: moved(LOITER, { crossed: [BRAKE, LAND], atS }) });
  expect(see(last, read(BRAKE, atS)).switches.move.crossed).toEqual(crossed);
});

it("lets an agent's request for the mode that the switch is in stand", () => {
  const last = modes({ pending: [asked(AUTO, 'agent')], switches: moved(AUTO, { isPilots: true }) });
  expect(see(last, read(AUTO, 10.1)).events).toEqual([]);
});

it("forgets a pilot's switch once the mode has followed it, or another has chosen since", () => {
  const last = (crossed, pending = []) =>
    modes({
      owner: 'pilot',
      pending,
      seen: read(BRAKE),
      switches: moved(BRAKE, { isPilots: true, crossed }),
    });
  expect(see(last([BRAKE]), read(BRAKE, 11)).switches.move).toBeUndefined();
  expect(see({ ...last([]), seen: read(AUTO) }, read(AUTO, 11)).switches.move).toBeUndefined();
  expect(see(last([LAND], [asked(AUTO)]), read(LAND, 11)).switches.move).toBeUndefined();
});

it("takes a mode for the failsafe's, though the switch has just moved to it", () => {
  const next = see(modes({ switches: moved(LAND) }), read(LAND, 10.1, { failsafe: true }));
  expect([next.events, next.switches.move.isPilots]).toEqual([['taken failsafe'], false]);
});

it('takes the switch into Guided for a hand-back even in a failsafe, or while starting', () => {
  const last = modes({ seen: read(LAND), switches: { ...moved(GUIDED), settled: lever(LAND) } });
  expect(see(last, read(GUIDED, 10.1, { failsafe: true, startingUp: true })).events).toEqual(['handed_back']);
});

it('takes Offboard, chosen in the air, for a hand-back', () => {
  expect(see(modes({ seen: read(MODE.Hold) }), read(MODE.Offboard, 10.1), px4).events).toEqual([
    'handed_back',
  ]);
});

it("takes an operator's or a failsafe's mode for theirs, though a mission has just ended", () => {
  const last = modes({ seen: read(MODE.Mission) });
  const byOperator = see(
    { ...last, pending: [asked(MODE.Hold, 'operator')] },
    read(MODE.Hold, 10.1),
    px4,
    true,
  );
  const byFailsafe = see(last, read(MODE.Hold, 10.1, { failsafe: true }), px4, true);
  expect([byOperator.events, byFailsafe.events]).toEqual([['taken operator'], ['taken failsafe']]);
});

it.each([asked(GUIDED, 'operator'), asked(LOITER, 'agent')])(
  'gives the pilot a manual mode, whatever $by has asked for',
  (request) => {
    expect(see(modes({ seen: read(LOITER), pending: [request] }), read(LOITER, 10.1)).events).toEqual([
      'taken pilot',
    ]);
  },
);

it("reports no failsafe on a disarmed vehicle, and keeps an agent's arming until it shows", () => {
  const ground = { armed: false, airborne: false, failsafe: true };
  const last = modes({ seen: read(LAND, 10, ground), arming: { byAgent: true, sentS: 10 } });
  expect(see(last, read(LAND, 10.1, ground))).toMatchObject({ events: [], arming: { byAgent: true } });
});

it("takes a mode for the agent's when the agent's arming shows with it", () => {
  const last = modes({
    owner: 'unknown',
    seen: read(AUTO, 10, { armed: false }),
    arming: { byAgent: true, sentS: 10 },
  });
  expect(see(last, read(AUTO, 10.1))).toMatchObject({ events: ['armed agent'], owner: 'ours' });
});

it("takes neither the guard's request nor an operator's for the agent's mode", () => {
  expect(requests.agentsMode(modes({ pending: [asked(BRAKE), asked(LAND, 'operator')] }))).toBe(GUIDED);
});

it('knows nothing before the first reading', () => {
  const blank = modes({
    seen: undefined,
    attempt: tried(BRAKE, [1]),
    switches: moved(MODE.Hold, { isPilots: true }),
  });
  expect([
    requests.showsLanding(blank, px4),
    requests.hasFailed(blank, { mode: BRAKE }, px4),
    requests.whoseMode(blank, link(10), px4),
    requests.modeToRepair(blank, px4),
  ]).toEqual([false, false, 'unknown', undefined]);
});

it('takes no try for failed while the vehicle is in that mode', () => {
  const refused = modes({ attempt: tried(GUIDED, [1], 'refused') });
  const unanswered = modes({ seen: read(MODE.Hold), attempt: tried(MODE.Hold, [1, 2, 3]) });
  expect(requests.hasFailed(refused, { mode: GUIDED }, ardupilot)).toBe(false);
  expect(requests.hasFailed(unanswered, { mode: MODE.Hold, request: 'brake' }, px4)).toBe(false);
});

it.each([
  ['a manual mode from before a latch', MODE.Position, [MODE.Hold], 11, true],
  ['a hand-back from after a latch', MODE.Offboard, [MODE.Hold], 9, true],
  ['a position with no mode', undefined, [MODE.Hold], 9, false],
  ['the mode in force', MODE.Hold, [MODE.Hold], 9, false],
  ['a switch over a mode that the guard did not ask for', MODE.Position, [MODE.Land], 9, false],
])('judges the repair of %s', (_name, mode, crossed, latchedS, repairs) => {
  const last = modes({ seen: read(MODE.Hold), switches: moved(mode, { isPilots: true, crossed }) });
  expect(requests.modeToRepair(last, px4, latchedS) !== undefined).toBe(repairs);
});

it.each([
  [ardupilot, 11.5, false],
  [ardupilot, 12.5, true],
  [px4, 11.5, true],
])(
  'with no fresh sample of the radio, repeats a request only where that is safe or it is lost: %#',
  (autopilot, settledS, isDue) => {
    const last = modes({ seen: read(AUTO, 13, { settledS }), attempt: tried(LAND, [12]) });
    expect(requests.isRequestDue(last, { mode: LAND }, link(13), autopilot)).toBe(isDue);
  },
);

it('counts tries afresh for another mode, and once a mode has been reached', () => {
  const last = modes({ attempt: tried(GUIDED, [1, 2], 'refused') });
  const wanting = (wanted) => requests.noteWanted(last, wanted, 10, ardupilot).attempt?.sentS;
  expect([{ mode: GUIDED }, { mode: LAND }, undefined].map(wanting)).toEqual([[], undefined, undefined]);
  expect(requests.noteWanted(modes(), { mode: GUIDED }, 10, ardupilot).attempt).toBeUndefined();

  const again = (from, mode) => requests.noteTry(from, { mode, command: SET_MODE }, 10).attempt;
  expect(again(last, LAND)).toEqual(tried(LAND, [10]));
  expect(again(last, GUIDED)).toEqual(tried(GUIDED, [1, 2, 10], 'refused'));
  expect(again(modes({ attempt: tried(GUIDED, [], 'refused') }), GUIDED).answer).toBe('none');
});

const told = (state, tracked, signal) =>
  supervise({ state, modes: tracked }, signal, { nowS: 10, autopilot: ardupilot, fallback: 'auto' });
const AGENT_FLIES = { name: 'agent_flies', holdsS: [] };

it("awaits no request that the monitoring guard withheld, but an agent's that left all the same", () => {
  const pending = (by) =>
    told(AGENT_FLIES, modes(), { type: 'mode_requested', mode: BRAKE, by, withheld: true }).supervisor.modes
      .pending;
  expect([pending('guard').length, pending('agent').length]).toEqual([0, 1]);
});

it("undoes an operator's refused takeover while a request of ours with another command is pending", () => {
  const trial = { previous: AGENT_FLIES, atS: 10, by: { command: 192 } };
  const refusal = { type: 'answered', command: 192, accepted: false };
  const { path, notices } = told(
    { name: 'human_flies', human: 'operator', trial },
    modes({ pending: [asked(BRAKE)] }),
    refusal,
  );
  expect([path, notices[0].message]).toEqual([
    ['human_flies', 'agent_flies'],
    expect.stringMatching(/operator's command/),
  ]);
});

it("remembers that the agent has flown, and lets only Resume give it a manual mode or a failsafe's", () => {
  const flown = modes({ agentHasFlown: true });
  expect(told(AGENT_FLIES, flown, { type: 'recalled' }).supervisor.modes.agentHasFlown).toBe(true);

  const humans = modes({ seen: read(GUIDED, 10, { failsafe: true }) });
  const accepts = (state, signal) => {
    const { acceptsFailsafe, acceptsManual } = told(state, humans, signal).supervisor.modes;
    return [acceptsFailsafe, acceptsManual];
  };
  const pilots = { name: 'human_flies', human: 'pilot' };
  expect(accepts(pilots, { type: 'resume' })).toEqual([true, true]);
  expect(accepts(pilots, { type: 'handed_back', atS: 10 })).toEqual([true, false]);
  expect(accepts(pilots, { type: 'recalled', holder: 'agent' })).toEqual([false, false]);
  expect(accepts(AGENT_FLIES, { type: 'resume' })).toEqual([false, false]);
  const latched = { name: 'latched', hold: {}, latch: { cause: 'operator_stop', sinceS: 11 } };
  expect(accepts(latched, { type: 'handed_back', atS: 10 })).toEqual([false, false]);
});

it('goes on timing its wait for the radio while it fails closed', () => {
  expect(told(AGENT_FLIES, modes(), { type: 'failed', mayBrake: true }).supervisor.modes.radioFreshS).toBe(
    10,
  );
});

it.each([
  [true, GUIDED, 9, false],
  [true, GUIDED, 9.9, true],
  [true, LOITER, 9, true],
  [false, GUIDED, 9, true],
])('with Resume %s in Guided, a switch to mode %i at %f s stays open: %s', (byResume, mode, atS, isOpen) => {
  const { switches } = tracker.adoptMode(modes({ switches: moved(mode, { atS }) }), byResume, ardupilot);
  expect(switches.move !== undefined).toBe(isOpen);
});

it("repairs a repair that lands after the pilot's next mode has shown", () => {
  const switches = moved(MODE.Land, { crossed: [MODE.Altitude] });
  const last = modes({ seen: read(MODE.Offboard), pending: [asked(MODE.Altitude, 'repair')], switches });
  const landed = see(see(last, read(MODE.Land, 10.1), px4), read(MODE.Altitude, 10.2), px4);
  expect(requests.modeToRepair(landed, px4)).toEqual({ request: 'pilot', mode: MODE.Land });
});

it.each([
  [0.14, 0.18, true],
  [0, 0.18, false],
  [0, 0.12, true],
])(
  "with a round trip of %f s, passes an agent's request on a sample of the radio %f s old: %s",
  (roundTripS, ageS, passes) => {
    const last = modes({ radioFreshS: 10 });
    const at = { ...link(10 + ageS), roundTripS };
    expect([
      requests.mayPass(last, at, ardupilot, 'ours'),
      requests.mayPass(last, at, ardupilot, 'pilot'),
    ]).toEqual([passes, false]);
  },
);

it('latches for no switch position that has no mode', () => {
  expect(see(modes({ switches: moved(undefined) }), read(GUIDED, 12)).events).toEqual([]);
});

it("lets Resume answer a switch that is known to be the pilot's, however new", () => {
  const last = modes({ switches: moved(GUIDED, { isPilots: true }) });
  expect(tracker.adoptMode(last, true, ardupilot).switches.move).toBeUndefined();
});

it.each([
  ['switch_refused', 10, ['switch_refused']],
  ['switch_refused', undefined, []],
  ['handed_back', undefined, ['handed_back']],
])('concludes %s, with the radio last live at %s, as %j', (type, liveS, types) => {
  const last = modes({ deferred: { type, atS: 9 }, switches: { liveS } });
  const [, ...events] = tracker.noteReading(last, read(GUIDED, 11), ardupilot, () => false);
  const handBack = type === 'handed_back' ? { atS: 9, changedMode: true } : {};
  expect(events).toEqual(types.map(() => ({ type, ...handBack })));
});

it('remembers a refused switch through a change of mode of its own', () => {
  const deferred = { type: 'switch_refused', atS: 10 };
  const last = modes({ deferred, seen: read(MODE.Offboard), pending: [asked(MODE.Hold)] });
  expect(see(last, read(MODE.Hold, 10.1), px4).deferred).toEqual(deferred);
});

it('knows no mode while blind, even on the ground', () => {
  const last = modes({ seen: read(GUIDED, 10, { airborne: false }) });
  expect(requests.whoseMode(last, { ...link(10), blind: true }, ardupilot)).toBe('unknown');
});

it("leaves a vehicle to the human who armed it, whatever an agent's arming or a latch says", () => {
  const latch = { cause: 'operator_stop', sinceS: 10 };
  const armed = told({ name: 'disarmed', latch }, modes(), { type: 'armed', by: 'pilot', askedS: 9 });
  expect(armed.path.at(-1)).toBe('human_flies');
  const arming = modes({ arming: { byAgent: true, sentS: 10 } });
  const stopped = told({ name: 'human_flies', human: 'pilot' }, arming, { type: 'stop' });
  expect(stopped.supervisor.state.latch).toBeUndefined();
});

it("gives back to the pilot, and not to the agent, a vehicle whose operator's command is refused", () => {
  const trial = { previous: AGENT_FLIES, atS: 9, by: 'mode_change' };
  const pilots = { name: 'human_flies', human: 'pilot', trial };
  const { state } = told(pilots, modes(), { type: 'operator_steers', by: { command: 192 } }).supervisor;
  expect(state.trial.previous).toEqual(pilots);
});

it.each([
  ['operator_target', GUIDED, false],
  ['operator_target', LOITER, true],
  ['operator', GUIDED, true],
])('after a request for Guided by %s, a switch to mode %i stays open: %s', (by, mode, isOpen) => {
  const { switches } = tracker.noteRequest(modes({ switches: moved(mode) }), { mode: GUIDED, by }, 11);
  expect(switches.move?.mode !== undefined).toBe(isOpen);
});

it.each([
  ['pilot', 10.04, false],
  ['pilot', 10, true],
  ['failsafe', 10.04, true],
])(
  'with Resume from the %s, a switch to the mode in force that moved after %f s stays open: %s',
  (owner, afterS, isOpen) => {
    const last = modes({ owner, seen: read(BRAKE), switches: moved(BRAKE, { afterS }) });
    expect(tracker.adoptMode(last, true, ardupilot).switches.move !== undefined).toBe(isOpen);
  },
);

it.each([
  ['pilot', GUIDED, undefined, BRAKE, false],
  ['pilot', GUIDED, undefined, LAND, true],
  ['pilot', GUIDED, 10, BRAKE, true],
  ['pilot', BRAKE, undefined, BRAKE, true],
  ['failsafe', GUIDED, undefined, BRAKE, true],
])(
  'after Resume from the %s in Brake, with the switch last at %i and heard at %s, one found at %i has moved: %s',
  (owner, settled, liveS, found, hasMoved) => {
    const last = modes({ owner, seen: read(BRAKE), switches: { settled: lever(settled), liveS } });
    const lost = tracker.noteSwitches(tracker.adoptMode(last, true, ardupilot), undefined, 10.5, ardupilot);
    const { switches } = tracker.noteSwitches(lost, [{ ...lever(found)[0], position: 99 }], 11, ardupilot);
    expect(switches.move !== undefined).toBe(hasMoved);
  },
);

it.each([
  ['operator', ['taken operator']],
  ['agent', []],
])("takes the Hold after a take-off of the %s's that no reading showed for no pilot's", (by, events) => {
  const last = modes({ seen: read(MODE.Offboard), pending: [asked(MODE.Takeoff, by)] });
  const [, ...told] = tracker.noteReading(last, read(MODE.Hold, 10.1), px4, (mode) => mode === MODE.Takeoff);
  expect(told.map((event) => `${event.type} ${event.by}`)).toEqual(events);
});

it.each([
  [GUIDED, 10.01, undefined],
  [GUIDED, 10.2, GUIDED],
  [LAND, 10.6, undefined],
])('on PX4 in mode %i, a switch that is back at %f s has moved to %s', (inForce, atS, mode) => {
  expect(seeSwitches(moved(BRAKE), lever(GUIDED), atS, around(px4.radio, inForce)).move?.mode).toBe(mode);
});

it.each([
  ['px4', BRAKE, false, BRAKE],
  ['px4', BRAKE, true, LOITER],
  ['px4', LAND, false, LOITER],
  ['ardupilot', BRAKE, false, LOITER],
])(
  'on %s in mode %i, a switch to Brake (proved: %s) that moves on selects %i',
  (name, inForce, isPilots, mode) => {
    const { radio } = { px4, ardupilot }[name];
    expect(
      seeSwitches(moved(BRAKE, { isPilots }), lever(LOITER), 10.3, around(radio, inForce)).move.mode,
    ).toBe(mode);
  },
);

it("leaves a hand-back that an operator has steered after open, in case it was a lost receiver's", () => {
  const target = { mode: BRAKE, by: 'operator_target', command: SET_MODE };
  const after = (isPilots) =>
    tracker.noteRequest(modes({ switches: moved(BRAKE, { isPilots }) }), target, 11).switches;
  expect(after(false)).toMatchObject({ settled: lever(GUIDED), move: { mode: undefined } });
  expect(after(true).move).toBeUndefined();
});

it.each([
  [10.3, undefined],
  [10.6, BRAKE],
])('on PX4 a switch to the mode in force that seems to go back at %f s selects %s', (atS, mode) => {
  expect(seeSwitches(moved(BRAKE), lever(GUIDED), atS, around(px4.radio, BRAKE)).move?.mode).toBe(mode);
});

it.each([
  [MODE.Hold, MODE.Hold, MODE.Hold],
  [MODE.Hold, MODE.Land, undefined],
  [MODE.Offboard, MODE.Offboard, undefined],
])('on PX4 a switch flicked back to %i, in mode %i, selects %s', (settled, inForce, mode) => {
  const switches = { ...moved(MODE.Position), settled: lever(settled) };
  const last = modes({ seen: read(inForce), switches });
  expect(tracker.noteSwitches(last, lever(settled), 10.3, px4).switches.move?.mode).toBe(mode);
});

it('on ArduCopter takes a switch that is back after its debounce for a move, whatever the mode', () => {
  expect(seeSwitches(moved(BRAKE), lever(GUIDED), 10.3, around()).move.mode).toBe(GUIDED);
});

it('follows a switch to a position that selects nothing', () => {
  const nothing = [{ name: 'mode', position: 99 }];
  expect(seeSwitches(modes().switches, nothing, 10.1, around()).move.to).toEqual(nothing);
});

it('takes a Guided that an armed autopilot finds as its radio starts for no hand-back', () => {
  expect(see(modes({ seen: read(LAND) }), read(GUIDED, 10.1, { startingUp: true })).events).toEqual([]);
});

it.each([
  [9.8, undefined],
  [5, 'handed_back'],
])('on a PX4 that disarmed at %f s, Offboard at 10.1 s may prove to be: %s', (disarmedS, type) => {
  const ground = { armed: false, airborne: false };
  const last = modes({ seen: read(MODE.Land, 10, ground), disarmedS });
  expect(see(last, read(MODE.Offboard, 10.1, ground), px4).deferred?.type).toBe(type);
});

it("takes a failsafe's Hold for the failsafe's, though a take-off of the agent's may have ended unseen", () => {
  const last = modes({ seen: read(MODE.Offboard), pending: [asked(MODE.Takeoff, 'agent')] });
  expect(see(last, read(MODE.Hold, 10.1, { failsafe: true }), px4, true).events).toEqual(['taken failsafe']);
});
