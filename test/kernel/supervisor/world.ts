// The real supervisor in a world that is small enough to explore: an autopilot's modes, a pilot's switch and
// a link. A world is one flat object whose parts are never changed in place, so `{ ...world }` is a copy.
import { motionBar } from '../../../src/kernel/gate/motion-bar.js';
import { isRequestDue, mayPass } from '../../../src/kernel/supervisor/mode-requests.js';
import { latchOf } from '../../../src/kernel/supervisor/state.js';
import { newSupervisor, supervise } from '../../../src/kernel/supervisor/supervisor.js';
import { endingOf, holderOf, modeToRestore } from '../../../src/kernel/supervisor/view.js';
import { ardupilot } from '../../../src/kernel/vehicle/ardupilot.js';
import { px4 } from '../../../src/kernel/vehicle/px4.js';

export const AUTOPILOTS = { ardupilot, px4 };
const MANUAL = { ardupilot: 5, px4: 3 << 16 };
export const SET_MODE = 176;
/** The cycles after an event: short ones while it is being answered, and then long ones. */
export const RACE_STEPS_S = [0.1, 0.1, 0.1, 0.3, 0.3, 0.5, 0.6];
export const SLOW_STEP_S = 0.9;
const LINK_S = 0.05;
/** How long channels take to tell a pilot's hand from a lost receiver. Setpoints, which do nothing, may go on. */
export const SWITCH_S = 0.7;
const [HOLD_TIMEOUT_S, WAIT_S] = [2.5, 2];

export function newWorld(name, more = {}) {
  const autopilot = AUTOPILOTS[name];
  const [agent, nogps] = autopilot.holdModes.map(({ mode }) => mode);
  const modes = {
    ...autopilot.fallbackModes,
    agent,
    nogps,
    manual: MANUAL[name],
    mission: autopilot.missionMode,
    // Where the switch is at first, so that it can move to any of the others.
    alsoManual: MANUAL[name],
  };
  return {
    ...{ autopilot, modes, supervise, fallback: 'auto', nowS: 0 },
    // The vehicle. `holder` is who has it in truth, and `showsS` is when telemetry first could show that.
    ...{ armed: false, airborne: false, failsafe: false, mode: modes.manual, intended: modes.manual },
    ...{ holder: 'nobody', showsS: 0, handedBackS: -Infinity, pilotsMode: undefined, setpointS: -Infinity },
    ...{
      lever: 'alsoManual',
      leverTaken: 'alsoManual',
      leverActsS: Infinity,
      radioLostS: Infinity,
      isPastHelp: false,
      leverS: -Infinity,
      guardLands: false,
    },
    // The link. `fate` is what becomes of the next request.
    ...{ requests: [], fate: 'taken', uplinkBackS: 0, downlinkBackS: 0, losesTelemetry: false, queued: [] },
    ...{ settledS: -Infinity, echoS: 0, answers: [], radioStaleS: Infinity },
    // The guard and its agent. `facts` and `reading` overrule what the world would say.
    ...{ supervisor: newSupervisor(0), decision: undefined, heard: undefined, readyS: 0, memory: undefined },
    ...{ fault: undefined, faultS: -Infinity, streams: true, facts: {}, reading: {}, finished: false },
    ...{ latchedS: -Infinity, onSend: undefined, onSupervised: undefined },
    ...more,
  };
}

export const nameOf = ({ modes }, mode) => Object.keys(modes).find((name) => modes[name] === mode);
export const kindOf = ({ autopilot }, mode) => autopilot.modeKind(mode);

export function tell(world, signal) {
  const supervised = world.supervise(world.supervisor, signal, world);
  world.onSupervised?.(world, supervised, signal);
  world.supervisor = supervised.supervisor;
  return supervised.decision;
}

export function linkOf({ nowS, heard }) {
  const blind = !(nowS - heard?.atS < 1);
  return { nowS, blind, roundTripS: 2 * LINK_S, uplinkIsLive: nowS - heard?.echoS < 0.7 };
}

export const barOf = (world) =>
  motionBar({
    supervisor: world.supervisor,
    notReady: world.memory && 'starting',
    decision: world.decision?.kind,
  });

/** `what` is `setpoint`, `kill`, `arm` or `mode`. */
export function send(world, by, what, mode) {
  // An operator's Land that would fall is the guard's to fly.
  const wouldFall = world.fault === 'hung' && world.mode === world.modes.land && !world.failsafe;
  if (by === 'guard' && what === 'setpoint' && world.holder === 'operator' && wouldFall)
    world.holder = 'agent';
  world.onSend?.(world, { by, what, mode });
  if (by === 'guard' && mode === world.modes.land) world.guardLands = true;
  if (what === 'mode') tell(world, { type: 'mode_requested', mode, by, command: SET_MODE });
  if (what === 'setpoint' && world.nowS >= world.uplinkBackS) world.setpointS = world.nowS;
  if (what === 'setpoint' || (what === 'kill' && world.requests.at(-1)?.what === 'kill')) return;
  world.requests = [...world.requests, { by, what, mode, sentS: world.nowS, fate: world.fate }];
  world.fate = 'taken';
}

export function agentAsks(world, mode) {
  const { supervisor, autopilot } = world;
  if (barOf(world) === undefined) {
    if (world.heard.armed && !mayPass(supervisor.modes, linkOf(world), autopilot, 'ours')) return;
    tell(world, { type: 'agent_steers', isTarget: false, mode });
    send(world, 'agent', 'mode', mode);
  } else if (holderOf(supervisor) === 'agent' && ['land', 'return'].includes(kindOf(world, mode))) {
    tell(world, { type: 'agent_ends', ending: kindOf(world, mode) });
  }
}

/** A human or a failsafe sets the mode. One that the guard may have chosen shows only in the radio's channels. */
export function choose(world, by, mode) {
  const isPlain = kindOf(world, mode) === 'manual' && mode !== world.heard.mode;
  const isHandBack = kindOf(world, mode) === 'setpoint';
  if (isHandBack) world.handedBackS = world.nowS;
  if (world.armed && (isHandBack || world.holder !== by))
    world.showsS = world.nowS + (by === 'pilot' && !isPlain ? SWITCH_S : 0);
  if (world.armed) world.holder = isHandBack ? 'agent' : by;
  if (by === 'pilot') world.pilotsMode = mode;
  world.isPastHelp = false;
  world.mode = mode;
  if (by !== 'failsafe') world.intended = mode;
}

const takes = (world, mode) =>
  !world.autopilot.needsSetpointsFirst || mode !== world.modes.agent || world.nowS - world.setpointS <= 1;

function followLever(world) {
  const hasMoved = world.lever !== world.leverTaken;
  Object.assign(world, { leverActsS: Infinity, leverTaken: world.lever });
  if (hasMoved && takes(world, world.modes[world.lever])) choose(world, 'pilot', world.modes[world.lever]);
  else if (hasMoved && world.holder === 'pilot' && kindOf(world, world.mode) !== 'manual')
    world.holder = 'agent';
}

function obey(world, { by, what, mode, sentS, fate }) {
  // There is only one repair.
  if (by === 'repair' && fate !== 'taken') world.isPastHelp = true;
  if (fate === 'lost') return;
  const accepted = fate === 'taken' && (what !== 'mode' || takes(world, mode));
  if (what === 'mode')
    world.answers = [...world.answers, { command: SET_MODE, accepted, toGuard: by === 'guard' }];
  if (!accepted) return;
  if (what === 'kill') Object.assign(world, { armed: false, airborne: false, holder: 'nobody' });
  if (what === 'arm' && !world.armed) Object.assign(world, { armed: true, holder: 'agent' });
  if (what !== 'mode') return;
  if (by === 'operator' && (mode !== world.mode || sentS > world.handedBackS)) return choose(world, by, mode);
  // It left before any telemetry could have shown the other's choice.
  const isCrossing =
    mode !== world.mode && (world.holder === 'pilot' ? mode !== world.pilotsMode : world.holder !== 'agent');
  if (isCrossing && world.holder === 'pilot' && world.heard.mode !== world.mode)
    world.showsS = Math.max(world.showsS, world.nowS + SWITCH_S);
  if (isCrossing && world.holder === 'failsafe' && world.heard.mode !== world.mode) world.holder = 'agent';
  // ArduCopter gets no repair, and a guard that has restarted knows of no request.
  if (isCrossing && sentS < (world.autopilot.radio.isRepaired ? world.readyS : world.uplinkBackS))
    world.isPastHelp = true;
  world.mode = world.intended = mode;
}

/** PX4 leaves Offboard when its setpoints stop, and goes back when they flow again. */
function followSetpoints(world) {
  const { agent, land } = world.modes;
  if (!world.airborne || world.intended !== agent || world.mode === world.modes.return) return;
  if (world.mode === agent && !takes(world, agent)) {
    world.failsafe = true;
    // A failsafe that agrees with the guard's own landing leaves it the guard's.
    if (world.guardLands || world.heard.mode === land) world.mode = land;
    else choose(world, 'failsafe', land);
  } else if (world.mode === land && takes(world, agent)) {
    Object.assign(world, { mode: agent, failsafe: false });
    if (world.heard.mode === agent) world.holder = 'agent';
  }
}

function runAutopilot(world) {
  const arrivalS = ({ sentS }) => Math.max(sentS + LINK_S, world.uplinkBackS);
  while (world.requests.length > 0 && arrivalS(world.requests[0]) <= world.nowS) {
    const [request, ...later] = world.requests;
    if (world.leverActsS <= arrivalS(request)) followLever(world);
    world.requests = later;
    obey(world, request);
  }
  if (world.leverActsS <= world.nowS) followLever(world);
  followSetpoints(world);
  if (world.nowS >= world.uplinkBackS) world.echoS = world.nowS - 2 * LINK_S;
  if (world.nowS >= world.uplinkBackS + 0.25) world.settledS = world.nowS - 0.35;
}

/** PX4 shows a lost receiver's own values for half a second before it says that the radio is lost. */
function radioOf({ nowS, radioLostS, lever, modes, autopilot }) {
  const isLost = nowS >= radioLostS;
  if (isLost && (!autopilot.radio.isRepaired || nowS >= radioLostS + 0.5)) return undefined;
  const shown = isLost ? 'brake' : lever;
  return [{ name: 'mode', position: Object.keys(modes).indexOf(shown), mode: modes[shown] }];
}

function hear(world, telemetry) {
  const { armed, airborne, failsafe, mode, intended, atS, settledS, switches, answers } = telemetry;
  world.heard = telemetry;
  for (const answer of answers) tell(world, { type: 'answered', ...answer });
  if (atS <= world.radioStaleS) tell(world, { type: 'radio', switches, atS });
  const reading = {
    armed,
    airborne,
    failsafe,
    mode,
    atS,
    settledS,
    landing: false,
    agentIsOnSticks: false,
    intendedMode: world.autopilot.announcesModes ? undefined : intended,
    radioSoundS: switches ? atS : -Infinity,
    startingUp: !armed && world.memory !== undefined,
  };
  Object.assign(reading, world.reading);
  tell(world, { type: 'reading', reading, finished: () => world.finished });
}

function runDownlink(world) {
  const { armed, airborne, failsafe, mode, intended, nowS: atS, settledS, echoS, answers } = world;
  const telemetry = { armed, airborne, failsafe, mode, intended, atS, settledS, echoS, answers };
  telemetry.switches = radioOf(world);
  world.answers = [];
  if (atS < world.downlinkBackS) {
    if (!world.losesTelemetry) world.queued = [...world.queued, telemetry];
    else if (world.heard.atS < world.showsS && world.holder === 'pilot')
      world.showsS = world.downlinkBackS + SLOW_STEP_S + SWITCH_S;
    return;
  }
  // A guard that was stalled runs a cycle on the first old frame.
  const [oldest, ...rest] = [...world.queued, telemetry];
  world.queued = [];
  hear(world, oldest);
  if (rest.length > 0) runCycle(world);
  for (const each of rest) hear(world, each);
}

const NO_DESCENT = { isFlyable: false, isBetter: false, isNeeded: false, sinks: true, isNearGround: false };
const DESCENT = { ...NO_DESCENT, isFlyable: true, isBetter: true };
const DESCENTS = { spoof: DESCENT, hung: { ...DESCENT, isNeeded: true } };
const NO_FALL = { isFalling: false, needsCatch: false, isCaught: true };
const FALL = { isFalling: true, needsCatch: true, isCaught: false };

/** A `sensor` fault leaves the position trusted. With a `frozen` or `hung` receiver the autopilot's Land falls, and only with the second may the guard descend. */
function factsOf(world) {
  const { fault, mode, modes } = world;
  const { blind } = linkOf(world);
  const positionTrusted = !blind && (fault === undefined || fault === 'sensor');
  return {
    ready: world.memory === undefined,
    stopping: false,
    level: fault || blind ? 'uncertain' : 'known',
    doubt: fault ?? 'stale',
    drifting: fault !== undefined,
    blind,
    attitudeIsLost: blind,
    positionTrusted,
    mayBrake: positionTrusted,
    tooLowToHold: false,
    overdueIfHeldByS: world.faultS - HOLD_TIMEOUT_S,
    isDisplaced: false,
    brakesAtOnce: false,
    waitS: WAIT_S,
    obeys: true,
    leans: fault in DESCENTS,
    paused: false,
    descent: DESCENTS[fault] ?? NO_DESCENT,
    fall: fault === 'frozen' && mode === modes.land ? FALL : NO_FALL,
    agentIsSilent: !world.streams,
    agentIsOnSticks: false,
    atLimit: false,
    lacksBrake: world.isIndoors === true,
    ...world.facts,
  };
}

function ask(world, wanted) {
  if (wanted && isRequestDue(world.supervisor.modes, wanted, linkOf(world), world.autopilot))
    send(world, wanted.request === 'pilot' ? 'repair' : 'guard', 'mode', wanted.mode);
}

/** The guard ends at once, and is ready again half a second later with what it had stored. */
export function restart(world) {
  const { supervisor, heard } = world;
  const latch = latchOf(supervisor.state);
  world.memory ??= {
    mode: heard.mode,
    lever: supervisor.modes.switches.settled?.[0].position,
    holder: holderOf(supervisor),
    resumeMode: supervisor.state.hold?.resumeMode,
    latched: latch && { fallback: endingOf(supervisor) ?? 'brake', sinceS: latch.sinceS },
  };
  const cause = latch?.cause === 'killed' && heard.armed ? 'kill_interrupted' : latch?.cause;
  world.supervisor = newSupervisor(world.nowS, latch && { cause, sinceS: -Infinity });
  if (world.holder === 'pilot' && world.mode !== world.pilotsMode) world.isPastHelp = true;
  Object.assign(world, { readyS: world.nowS + 0.5, decision: undefined, queued: [] });
}

function recall(world) {
  const { mode, lever, holder, ...kept } = world.memory;
  const isUntouched = mode === world.heard.mode && (world.heard.switches?.[0].position ?? lever) === lever;
  world.memory = undefined;
  if (holder !== 'nobody')
    tell(world, { type: 'recalled', holder: isUntouched ? holder : undefined, ...kept });
}

function runCycle(world) {
  if (world.fault) world.faultS = world.nowS;
  if (world.memory && world.nowS >= world.readyS && world.supervisor.modes.seen) recall(world);
  const { command, mode } = (world.decision = tell(world, { type: 'cycle', facts: factsOf(world) }));
  if (command) send(world, 'guard', command.type === 'kill' ? 'kill' : 'setpoint');
  ask(world, mode);
}

function runAgent(world) {
  if (!world.streams) return;
  if (barOf(world) === undefined) {
    tell(world, { type: 'agent_steers', isTarget: true, mode: undefined });
    send(world, 'agent', 'setpoint');
    world.guardLands = false;
    ask(world, modeToRestore(world.supervisor));
  } else if (world.heard?.intended !== world.modes.agent && world.heard?.mode !== world.modes.agent) {
    // The gate lets these pass, so that a pilot can choose Offboard.
    if (!world.fault && !linkOf(world).blind && world.nowS >= world.uplinkBackS) world.setpointS = world.nowS;
  }
}

/** One cycle of the autopilot, the link, the guard and the agent. */
export function step(world, seconds) {
  world.nowS = Math.round((world.nowS + seconds) * 100) / 100;
  runAutopilot(world);
  runDownlink(world);
  runCycle(world);
  runAgent(world);
  return world;
}
