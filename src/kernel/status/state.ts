// What the kernel remembers only to tell people. No decision reads it.
import type { Coordinates } from '../../geometry/place.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { DecisionKind } from '../../schema/records.js';
import type { Trespass } from '../../schema/views.js';

/** Where the autopilot put the vehicle at one moment. */
export interface Fix {
  /** Undefined indoors. */
  place: Coordinates | undefined;
  /** From home. */
  nedM: Vector3;
  atS: number;
  speedMps: number;
  isTrusted: boolean;
}

export interface StatusMemory {
  /** When each channel last scored. */
  scoredS: Record<string, number>;
  fix: Fix | undefined;
  trustedFix: Fix | undefined;
  /** The last flight: when it was last seen in the air or first seen down, and how. */
  flight: { endS: number; stage: 'aloft' | 'low' | 'landed' | 'stopped_in_flight' } | undefined;
  /** When it was last seen on the ground. */
  groundedS: number;
  /** The fix leapt in the last flight, and did not come back. An estimate that follows it passes every check. */
  hasJumped: boolean;
  /** The first fault of the intervention under way. */
  cause: string | undefined;
  /** The last decision that telemetry showed the vehicle to follow. */
  followed: { decision: DecisionKind; atS: number } | undefined;
  /** The agent that flew last. */
  flyerId: string | undefined;
  trespasses: Trespass[];
}

export function newStatusMemory(): StatusMemory {
  return {
    scoredS: {},
    fix: undefined,
    trustedFix: undefined,
    flight: undefined,
    groundedS: -Infinity,
    hasJumped: false,
    cause: undefined,
    followed: undefined,
    flyerId: undefined,
    trespasses: [],
  };
}
