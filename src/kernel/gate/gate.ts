// Whether an agent's frame reaches the autopilot. It reads facts and changes nothing.
import type { Request } from '../mavlink/request.js';
import type { Bar } from '../supervisor/view.js';
import type { ModeKind } from '../vehicle/autopilot.js';
import type { Objection } from './allow-list/allow-list.js';
import type { RateVerdict } from './stream-rates.js';

/** Why the agent may not move the vehicle now. */
export type MotionBar = Bar | 'not_ready' | 'guard_stopping' | 'state_not_trusted';

export type Refusal =
  | MotionBar
  | 'never_allowed'
  | 'other_vehicle'
  | 'borrowed_ids'
  | 'only_on_the_ground'
  | 'mode_reading_stale'
  | 'position_not_trusted'
  | 'landing'
  | Objection
  | Exclude<RateVerdict, 'pass' | 'answer'>;

export type Verdict =
  | { action: 'pass'; exception?: 'priming_offboard' | 'taking_over' | 'own_landing' }
  /** The guard asks for the mode itself: the agent's command could carry a place to fly to. */
  | { action: 'translate'; ending: 'land' | 'return' }
  | { action: 'refuse'; refusal: Refusal };

export interface GateFacts {
  bar: MotionBar | undefined;
  /** Undefined until the autopilot has been found. */
  systemId: number | undefined;
  /** Both are false unless fresh telemetry shows them true. */
  disarmed: boolean;
  onGround: boolean;
  /** The mode is known, and a request would cross no pilot's switch. */
  modeIsFresh: boolean;
  /** The vehicle is in the air, and neither a human nor a failsafe has it or has stopped it. */
  agentIsFlying: boolean;
  landing: boolean;
  positionTrusted: boolean;
  /** PX4 would ignore a setpoint now, but needs them flowing before a pilot can choose Offboard. */
  mayPrimeOffboard: boolean;
  mayTakeOver: boolean;
  /** The vehicle is in a landing mode, which the agent that sent the frame asked for. */
  isOwnLanding: boolean;
}

/** What the frame's own ids say. */
export interface Addressing {
  /** It comes under the autopilot's or the guard's ids, so others would take it for theirs, or ignore it. */
  hasBorrowedIds: boolean;
  /** It only reports or answers, as to a ground station. */
  isReport: boolean;
  /** It is addressed to everyone, and another vehicle is on the autopilot's link. */
  reachesNeighbour: boolean;
}

/** What may go to every vehicle at once. */
const SHARED_CLASSES: readonly Request['class'][] = ['read', 'feed', 'stream_rate'];
const PASS: Verdict = { action: 'pass' };
const refuse = (refusal: Refusal): Verdict => ({ action: 'refuse', refusal });

function judgeMotion(request: Request, modeAsked: ModeKind | undefined, facts: GateFacts): Verdict {
  // The reading may not show a pilot's switch yet, and the request would undo it.
  const blind = modeAsked !== undefined && !facts.disarmed && !facts.modeIsFresh;
  if (!facts.bar) return blind ? refuse('mode_reading_stale') : PASS;

  if (request.act === 'setpoint' && facts.mayPrimeOffboard) {
    return { action: 'pass', exception: 'priming_offboard' };
  }
  const steersLanding = request.name === 'LANDING_TARGET' && facts.isOwnLanding;
  if (steersLanding && facts.agentIsFlying && facts.positionTrusted)
    return { action: 'pass', exception: 'own_landing' };
  if (modeAsked !== undefined && facts.mayTakeOver && !blind)
    return { action: 'pass', exception: 'taking_over' };
  if (modeAsked === 'land' && facts.agentIsFlying) return { action: 'translate', ending: 'land' };
  if (modeAsked === 'return' && facts.agentIsFlying) {
    if (facts.landing) return refuse('landing');
    return facts.positionTrusted ? { action: 'translate', ending: 'return' } : refuse('position_not_trusted');
  }
  return refuse(facts.bar);
}

/** All that the guard knows is of its own vehicle. */
export function judgeAddress(request: Request, addressing: Addressing, { systemId }: GateFacts): Verdict {
  // Some motion-capture bridges use the autopilot's ids, which PX4 accepts.
  if (addressing.hasBorrowedIds && request.class !== 'feed') return refuse('borrowed_ids');
  const isForAnother =
    request.targetSystem !== 0 && request.targetSystem !== (systemId ?? request.targetSystem);
  const commandsAll = addressing.reachesNeighbour && !SHARED_CLASSES.includes(request.class);
  return (isForAnother && !addressing.isReport) || commandsAll ? refuse('other_vehicle') : PASS;
}

/** `modeAsked` is the kind of mode that the request would put the vehicle in, if any. */
export function judge(request: Request, modeAsked: ModeKind | undefined, facts: GateFacts): Verdict {
  switch (request.class) {
    case 'read':
    case 'feed':
    case 'payload':
    case 'stream_rate':
      return PASS;
    case 'motion':
    case 'land':
    case 'return':
      return judgeMotion(request, modeAsked, facts);
    case 'mission_upload':
      return facts.disarmed ? PASS : judgeMotion(request, modeAsked, facts);
    case 'disarm':
      return facts.onGround ? PASS : refuse('only_on_the_ground');
    case 'configuration':
      return facts.disarmed ? PASS : refuse('only_while_disarmed');
    case 'never':
      return refuse('never_allowed');
  }
}
