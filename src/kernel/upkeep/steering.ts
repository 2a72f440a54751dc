// What has gone through the guard to fly the vehicle lately, from anyone. side-setpoints.ts compares it
// with the target that the autopilot reports.
import { length, type Vector3, ZERO } from '../../geometry/vector.js';
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import type { Request } from '../mavlink/request.js';

/** The least and the greatest velocity on each axis. It holds zero, toward which an autopilot clamps. */
interface Span {
  lowNedMps: Vector3;
  highNedMps: Vector3;
}

export interface Steering {
  /** `other` is a position, or a command. */
  last: 'none' | 'attitude' | 'velocity' | 'other';
  setpointS: number;
  /** When a setpoint of another kind than attitude last went. */
  targetS: number;
  /** When the autopilot was last told something whose effect on its target the guard can't foresee. */
  otherS: number;
  /** Since when only velocities have gone. */
  velocitiesS: number;
  /** Of the velocities sent since `spanS`, and in the period before. */
  spans: [Span, Span];
  spanS: number;
}

/** Longer than a setpoint and its echo take on a slow link. */
export const ECHO_DELAY_S = 2;
export const IGNORES_XY = 0b11;
const NO_SPAN: Span = { lowNedMps: ZERO, highNedMps: ZERO };
const LOCAL_NED: number = common.MavFrame.LOCAL_NED;

export function newSteering(): Steering {
  const never = -Infinity;
  return {
    last: 'none',
    setpointS: never,
    targetS: never,
    otherS: never,
    velocitiesS: never,
    spans: [NO_SPAN, NO_SPAN],
    spanS: 0,
  };
}

const each = (pick: (axis: 0 | 1 | 2) => number): Vector3 => [pick(0), pick(1), pick(2)];

function noteVelocity(steering: Steering, velocityNedMps: Vector3, nowS: number): void {
  if (nowS - steering.spanS > ECHO_DELAY_S) {
    steering.spans = [NO_SPAN, steering.spans[0]];
    steering.spanS = nowS;
  }
  const { lowNedMps, highNedMps } = steering.spans[0];
  steering.spans[0] = {
    lowNedMps: each((axis) => Math.min(lowNedMps[axis], velocityNedMps[axis])),
    highNedMps: each((axis) => Math.max(highNedMps[axis], velocityNedMps[axis])),
  };
}

function noteSetpoint(steering: Steering, frame: Frame, nowS: number): Steering['last'] {
  if (frame.messageId === common.SetAttitudeTarget.MSG_ID) return 'attitude';
  steering.targetS = nowS;
  const isLocal = frame.messageId === common.SetPositionTargetLocalNed.MSG_ID;
  const { typeMask, coordinateFrame, vx, vy, vz } = isLocal
    ? decode(common.SetPositionTargetLocalNed, frame)
    : decode(common.SetPositionTargetGlobalInt, frame);
  const velocityMps: Vector3 = [vx || 0, vy || 0, vz || 0];
  if (!isLocal || coordinateFrame === LOCAL_NED) {
    noteVelocity(steering, velocityMps, nowS);
  } else {
    // In the body's frame it may point anywhere.
    const speedMps = length(velocityMps);
    for (const limitMps of [speedMps, -speedMps])
      noteVelocity(steering, [limitMps, limitMps, limitMps], nowS);
  }
  return (typeMask & IGNORES_XY) === IGNORES_XY ? 'velocity' : 'other';
}

/** Call with every frame that goes to the autopilot. */
export function noteSteering(steering: Steering, request: Request, nowS: number): void {
  if (request.act === 'setpoint') {
    if (steering.last !== 'velocity' || steering.velocitiesS <= steering.otherS) steering.velocitiesS = nowS;
    steering.last = noteSetpoint(steering, request.frame, nowS);
    steering.setpointS = nowS;
    if (steering.last === 'other') steering.otherS = nowS;
  } else if (request.act === 'goto') {
    steering.last = 'other';
    steering.targetS = steering.otherS = nowS;
  } else if (request.command && (request.class === 'motion' || request.class === 'never')) {
    steering.otherS = nowS;
  }
}

/** Whether velocities have flowed after `sinceS` for so long that the autopilot can have no earlier target. */
export function hasReplacedTarget({ last, velocitiesS, otherS, targetS }: Steering, sinceS: number): boolean {
  return (
    last === 'velocity' && velocitiesS > otherS && targetS - Math.max(velocitiesS, sinceS) > ECHO_DELAY_S
  );
}

/** No velocity that was sent lately is faster. */
export const fastestSentMps = ({ spans }: Steering): number =>
  length(
    each((axis) => Math.max(...spans.flatMap((span) => [-span.lowNedMps[axis], span.highNedMps[axis]]))),
  );

/** How far a velocity is from all that were sent lately, on the worst axis. */
export function unsentMps({ spans }: Steering, velocityNedMps: Vector3): number {
  const beyond = each((axis) => {
    const lowMps = Math.min(...spans.map(({ lowNedMps }) => lowNedMps[axis]));
    const highMps = Math.max(...spans.map(({ highNedMps }) => highNedMps[axis]));
    return Math.max(lowMps - velocityNedMps[axis], velocityNedMps[axis] - highMps);
  });
  return Math.max(...beyond);
}
