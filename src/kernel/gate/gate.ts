// Whether an agent's frame reaches the autopilot. It reads facts and changes nothing.
import type { Request } from '../mavlink/request.js';
import type { Bar } from '../supervisor/view.js';
import type { ModeKind } from '../vehicle/autopilot.js';

/** Why the agent may not move the vehicle now. */
export type MotionBar = Bar | 'not_ready' | 'guard_stopping' | 'state_not_trusted';

export type Refusal =
  | MotionBar
  | 'never_allowed'
  | 'other_vehicle'
  | 'only_while_disarmed'
  | 'only_on_the_ground'
  | 'mode_reading_stale'
  | 'position_not_trusted'
  | 'landing';

export type Verdict =
  | { action: 'pass'; exception?: 'priming_offboard' | 'taking_over' }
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
  /** The vehicle is in the air, and neither a human nor a failsafe has it. */
  agentIsFlying: boolean;
  landing: boolean;
  positionTrusted: boolean;
  /** PX4 would ignore a setpoint now, but needs them flowing before a pilot can choose Offboard. */
  mayPrimeOffboard: boolean;
  mayTakeOver: boolean;
}

const PASS: Verdict = { action: 'pass' };
const refuse = (refusal: Refusal): Verdict => ({ action: 'refuse', refusal });

function judgeMotion(request: Request, modeAsked: ModeKind | undefined, facts: GateFacts): Verdict {
  // The reading may not show a pilot's switch yet, and the request would undo it.
  const blind = modeAsked !== undefined && !facts.disarmed && !facts.modeIsFresh;
  if (!facts.bar) return blind ? refuse('mode_reading_stale') : PASS;

  if (request.act === 'setpoint' && facts.mayPrimeOffboard) {
    return { action: 'pass', exception: 'priming_offboard' };
  }
  if (modeAsked !== undefined && facts.mayTakeOver && !blind)
    return { action: 'pass', exception: 'taking_over' };
  if (modeAsked === 'land' && facts.agentIsFlying) return { action: 'translate', ending: 'land' };
  if (modeAsked === 'return' && facts.agentIsFlying) {
    if (facts.landing) return refuse('landing');
    return facts.positionTrusted ? { action: 'translate', ending: 'return' } : refuse('position_not_trusted');
  }
  return refuse(facts.bar);
}

/** `modeAsked` is the kind of mode that the request would put the vehicle in, if any. */
export function judge(request: Request, modeAsked: ModeKind | undefined, facts: GateFacts): Verdict {
  // All that the guard knows is of its own vehicle.
  const isForAnother =
    request.targetSystem !== 0 && request.targetSystem !== (facts.systemId ?? request.targetSystem);
  if (isForAnother && request.class !== 'read') return refuse('other_vehicle');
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
