// Refusing a frame stops nothing: the autopilot flies on with the last one. So each cycle judges that one
// again, from where the vehicle is now, and stops the vehicle while there is still room to.
import {
  add,
  horizontal,
  horizontalLength,
  length,
  scale,
  type Vector3,
  ZERO,
} from '../../geometry/vector.js';
import type { Request } from '../mavlink/request.js';
import type { Terms } from '../limits/terms.js';
import type { Reason } from '../../schema/flow.js';
import { isOnGround } from '../vehicle/state.js';
import { tell } from '../control/tell.js';
import { inWords } from '../supervisor/signals.js';
import {
  agentsModeOf,
  barOf,
  holderOf,
  holdUnderWay,
  isInterrupted,
  isSeenLanding,
} from '../supervisor/view.js';
import { executingFlow, termsOf } from '../flows/table.js';
import { noteStop } from '../flows/turns.js';
import { barToLink, boundAgent, linkIsShut } from '../flows/link-flows.js';
import { checkPath } from '../limits/airspace.js';
import { boundariesOf } from '../limits/boundaries.js';
import { overLimit } from '../limits/over-limit.js';
import { measureRoom } from '../limits/room.js';
import { stoppingOffsetNedM, withoutNoise } from '../limits/stopping.js';
import { type NavigationState, navigationState } from '../limits/navigation.js';
import { announce } from '../output/notices.js';
import { type Flight, isDue } from '../step.js';
import { checkFlying, checkMaximum } from './checks.js';
import { type Flying, FREE, type Intent } from './intent.js';
import type { Aim } from './memory.js';
import { checkDownloaded, checkMissionStart, isNearWaypoint, noteMissionWrite } from './mission.js';
import { slowAutopilot } from './pace.js';
import type { Judgement } from './verdict.js';

/** A heartbeat may be a second late to show that the vehicle is armed, and a script may be slow to arm it. */
const DISARMED_S = 10;
/** How far ahead a mission's track can be trusted to run straight, next to a waypoint. */
const CORNERING_S = 0.5;
/** This far over the limit, the autopilot is not doing what the guard takes it to be. */
const RUNAWAY_MPS = 2;
const UNPACED_S = 0.5;
const REPEAT_NOTICE_S = 2;
export const STAND_STILL: Flying = {
  type: 'fly',
  action: 'setpoints',
  demand: { targetNedM: FREE, velocityNedMps: ZERO, accelerationNedMps2: ZERO },
};

/** Whether the autopilot needs the aim to be repeated. It never forgets a plain target or a mission. */
function isStreamed({ autopilot }: Flight, { task }: Aim): boolean {
  if (task.type !== 'fly' || task.action !== 'setpoints') return false;
  const { targetNedM, velocityNedMps, accelerationNedMps2 } = task.demand;
  const isPlainTarget = length(targetNedM) >= 0 && length(velocityNedMps) + length(accelerationNedMps2) === 0;
  return autopilot.needsSetpointsFirst || !isPlainTarget;
}

function taskOf(flight: Flight, intent: Intent, modeAsked: number | undefined): Aim['task'] | undefined {
  const { state, autopilot } = flight;
  const mode = modeAsked ?? agentsModeOf(flight);
  switch (intent.type) {
    case 'fly':
      // Another mode ignores a target, unless the guard is about to restore the one that takes it.
      return modeAsked !== undefined ||
        isInterrupted(state.supervisor) ||
        autopilot.modeKind(mode) === 'setpoint'
        ? intent
        : undefined;
    case 'fly_mission':
      return mode === autopilot.missionMode ? { type: 'mission' } : undefined;
    case 'stop':
    case 'land':
    case 'rtl':
      return { type: 'ending' };
    case 'prepare': {
      // PX4 falls into its failsafe if no setpoint follows, as when each of the agent's is refused.
      const isUnfed = modeAsked !== flight.vehicle.mode || (flight.vehicle.armed && !state.raw.aim);
      const enters = modeAsked === autopilot.holdModes[0].mode && isUnfed;
      return enters && autopilot.needsSetpointsFirst ? STAND_STILL : undefined;
    }
    default:
      return undefined;
  }
}

/** Call as a judged frame passes, before the rest of the kernel has noted it. */
export function noteAim(
  flight: Flight,
  link: string,
  { frame }: Request,
  intent: Intent | undefined,
  modeAsked: number | undefined,
): void {
  const { state, autopilot, nowS } = flight;
  const { raw } = state;
  if (!intent) {
    raw.aim = undefined;
    raw.unboundFlyer = link;
    return;
  }
  const agent = boundAgent(flight, link);
  if (agent && intent.type === 'stop') noteStop(flight, agent);
  if (['fly', 'fly_mission', 'unchecked'].includes(intent.type))
    state.flowTable.flownBy = state.flowTable.actedBy = link;
  if (intent.type === 'write_mission') noteMissionWrite(flight, frame);
  if (intent.type === 'change_speed') {
    raw.askedMps[intent.rule] = intent.speedMps;
    if (raw.aim) raw.aim.slowed = false;
  }
  if (intent.type === 'fly' && intent.speedMps !== undefined) raw.askedMps.max_speed_mps = intent.speedMps;
  const task = taskOf(flight, intent, modeAsked);
  if (!task) return;
  const mode = modeAsked ?? (task.type === 'mission' ? autopilot.missionMode : autopilot.holdModes[0].mode);
  raw.unboundFlyer = undefined;
  const planned = flight.vehicle.mode === mode;
  raw.aim = {
    link,
    version: agent?.entry.version,
    mode,
    task,
    heardS: nowS,
    entered: false,
    barredNedMps: undefined,
    slowed: false,
    planned,
  };
}

function stop(flight: Flight, aim: Aim, why: Reason, wantedNedMps: Vector3): void {
  const headline = `stopping, ${why.rule ?? inWords(why.code)}`;
  // Each setpoint that passes is a new aim, which may be stopped in its turn.
  if (!aim.barredNedMps && isDue(flight, headline, REPEAT_NOTICE_S))
    announce(flight, 'warning', 'contract_stop', `${headline}; ${why.message}`);
  aim.barredNedMps = withoutNoise(wantedNedMps);
}

/** Call as the contract refuses a setpoint. The one before it is no longer what the agent wants. */
export function noteRefusedSetpoint(
  flight: Flight,
  link: string,
  { findings: [why], wantedNedMps }: Judgement,
): void {
  const { aim } = flight.state.raw;
  if (aim?.link !== link || !why || !isStreamed(flight, aim)) return;
  aim.heardS = flight.nowS;
  const isKnown = wantedNedMps !== undefined && Number.isFinite(length(wantedNedMps));
  stop(flight, aim, why, aim.barredNedMps ?? (isKnown ? wantedNedMps : ZERO));
}

/** Its heights were checked item by item, and its landing goes below any floor. */
function missionFindings(flight: Flight, contract: Terms, where: NavigationState): Reason[] {
  const velocityNedMps = horizontal(withoutNoise(where.velocityNedMps));
  const stopping = stoppingOffsetNedM(velocityNedMps, where.lateS);
  const ahead = isNearWaypoint(flight, where, length(stopping))
    ? scale(velocityNedMps, CORNERING_S)
    : stopping;
  const { findings } = checkPath(contract, where.home, [where.positionNedM, add(where.positionNedM, ahead)]);
  return findings.filter(({ rule }) => !rule?.endsWith('altitude_above_home_m'));
}

/** ArduCopter moves a target on by the velocity that came with it. PX4 leaves it where it is. */
function asFlownNow({ autopilot, nowS }: Flight, { heardS }: Aim, task: Flying): Flying {
  const { targetNedM, velocityNedMps } = task.demand;
  if (!autopilot.quirks.movesTargets || !(length(velocityNedMps) > 0)) return task;
  const movedNedM = add(targetNedM, scale(velocityNedMps, nowS - heardS));
  return { ...task, demand: { ...task.demand, targetNedM: movedNedM } };
}

const isReturn = ({ autopilot }: Flight, { mode }: Aim) => autopilot.modeKind(mode) === 'return';

function review(flight: Flight, contract: Terms, aim: Aim): void {
  const { task } = aim;
  const where = navigationState(flight);
  const bar = barToLink(flight, aim.link, task.type === 'ending');
  if (task.type === 'ending') {
    // A Return is never stopped, but it can be slowed.
    const isReturning = flight.vehicle.mode === aim.mode && isReturn(flight, aim);
    if (isReturning && where && !bar) slowAutopilot(flight, contract, where, aim);
    return;
  }
  if (bar || !where) {
    stop(flight, aim, bar ?? { code: 'not_flyable', message: 'the global position is stale' }, ZERO);
    return;
  }
  if (task.type === 'fly') measureRoom(boundariesOf(contract, where.home), where.positionNedM);
  const { findings, wantedNedMps } =
    task.type === 'fly'
      ? checkFlying(flight, contract, where, asFlownNow(flight, aim, task))
      : {
          findings: [
            ...missionFindings(flight, contract, where),
            ...checkDownloaded(flight, contract, where),
          ],
          wantedNedMps: ZERO,
        };
  const [speedMps, limitMps] = [horizontalLength(where.velocityNedMps), contract.max_speed_mps ?? Infinity];
  if (speedMps > limitMps + RUNAWAY_MPS)
    findings.push(overLimit('max_speed_mps', limitMps, 'the vehicle flies at', speedMps, 'fly slower'));
  // Only a frame that arrives can be paced.
  const wantedMps = flight.nowS - aim.heardS > UNPACED_S ? horizontalLength(wantedNedMps) : 0;
  checkMaximum({ findings, usage: {} }, contract, 'max_speed_mps', wantedMps);
  if (findings[0]) stop(flight, aim, findings[0], wantedNedMps);
  else if (!isStreamed(flight, aim) && flight.vehicle.mode === aim.mode)
    slowAutopilot(flight, contract, where, aim);
}

/** Call when the site has changed. The watch of a mission looks only as far ahead as a stop needs. */
export function recheckMission(flight: Flight): void {
  const { aim } = flight.state.raw;
  const [agent, where] = [aim && boundAgent(flight, aim.link), navigationState(flight)];
  if (aim?.task.type !== 'mission' || !agent || !where || isOnGround(flight.vehicle)) return;
  const [finding] = checkMissionStart(flight, termsOf(flight, agent), where, undefined).findings;
  if (finding) stop(flight, aim, finding, ZERO);
}

/** Call each cycle. Drops an aim that somebody else has replaced. */
export function reviewAim(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { raw, supervisor } = state;
  if (holderOf(supervisor) !== 'agent' || executingFlow(flight)) raw.unboundFlyer = undefined;
  if (!raw.aim) return;
  raw.aim.entered ||= vehicle.mode === raw.aim.mode;
  raw.aim.planned &&= vehicle.mode === raw.aim.mode;
  const flow = executingFlow(flight)?.flow;
  const isReplaced =
    !['agent', 'nobody'].includes(holderOf(supervisor)) ||
    (flow !== undefined && (flow.source !== 'link' || flow.agent_id !== raw.aim.link)) ||
    // After a hold only a mission or a Return goes on by itself.
    (holdUnderWay(supervisor) !== undefined && raw.aim.task.type !== 'mission' && !isReturn(flight, raw.aim));
  const isOver = !vehicle.armed && nowS - raw.aim.heardS > DISARMED_S;
  if (isReplaced || isOver) raw.aim = undefined;
  if (isOver) raw.askedMps = {};
}

/** `halt` commands zero velocity and keeps the agent's mode. `forget` is for an aim that is no longer flown. */
function fateOf(flight: Flight, aim: Aim): 'fly_on' | 'halt' | 'brake' | 'forget' {
  const { state, vehicle, autopilot, nowS } = flight;
  const agent = boundAgent(flight, aim.link);
  const mode = agentsModeOf(flight);
  if (!agent) return 'brake';
  if (mode !== aim.mode && !isInterrupted(state.supervisor)) {
    // A refused mode leaves an older target in force, and PX4 may follow a take-off with the mission.
    const isUnchecked =
      mode === autopilot.missionMode || (!aim.entered && autopilot.modeKind(mode) === 'setpoint');
    return isUnchecked ? 'brake' : 'forget';
  }
  // A mission that waits at a waypoint has no open flow for a new version to abort.
  if (aim.task.type === 'mission' && aim.version !== agent.entry.version && !isOnGround(vehicle))
    return 'brake';
  if (!aim.barredNedMps) review(flight, termsOf(flight, agent), aim);
  if (isOnGround(vehicle)) return 'fly_on';

  const isSilent = nowS - aim.heardS > autopilot.quirks.setpointLastsS;
  if (!aim.barredNedMps) return isSilent && isStreamed(flight, aim) ? 'brake' : 'fly_on';
  // An agent that is still streaming keeps its mode, so that it can fly away at once.
  return vehicle.mode === autopilot.holdModes[0].mode && !isInterrupted(state.supervisor) && !isSilent
    ? 'halt'
    : 'brake';
}

/**
 * The first contract or site may come in flight. A link that it shuts can't stop what it began, and one that
 * it binds may have begun anything. A stream soon replaces that with a frame that has been checked.
 */
function stopUncheckedFlyer(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const link = state.raw.unboundFlyer;
  if (link === undefined) return;
  const isUnchecked = boundAgent(flight, link) && nowS - state.flowTable.unboundMotionS > UNPACED_S;
  const why = isUnchecked
    ? { rule: 'new limits', message: `what ${link} last asked for was not checked` }
    : linkIsShut(flight, link);
  if (!why || autopilot.modeKind(vehicle.mode) === 'return') return;
  state.raw.unboundFlyer = undefined;
  announce(flight, 'warning', 'contract_stop', `stopping, ${why.rule ?? ''}; ${why.message}`);
  tell(flight, { type: 'park' });
}

/** Call each cycle, before the decision. Returns whether the agent's last command must be halted. */
export function watchLimits(flight: Flight): boolean {
  const { state, vehicle } = flight;
  const { raw, supervisor } = state;
  const isAgentsTurn =
    state.level === 'known' &&
    state.notReady === undefined &&
    !barOf(supervisor) &&
    !holdUnderWay(supervisor);
  if (!isAgentsTurn || !vehicle.armed || isSeenLanding(flight)) return false;
  stopUncheckedFlyer(flight);
  if (!raw.aim) return false;
  const fate = fateOf(flight, raw.aim);
  if (fate === 'brake') tell(flight, { type: 'park' });
  if (fate === 'brake' || fate === 'forget') raw.aim = undefined;
  return fate === 'halt';
}
