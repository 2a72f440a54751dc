// What the agent flies in a recording. Each path draws its sizes and its direction from the seed.
import { common, type MavLinkData } from 'node-mavlink';
import { fromEuler } from '../../src/geometry/quaternion.js';
import { radians, wrapAngle } from '../../src/geometry/trigonometry.js';
import { add, scale, ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { toward } from '../lockstep/bearing.js';
import { attitudeTarget, positionTarget, velocityTarget } from '../mavlink/messages.js';
import type { Draw } from './draw.js';

/** What a path may ask of the flight. */
export interface Cockpit {
  readonly startNedM: Vector3;
  readonly headingRad: number;
  /** The sink rate that leads to this far above the starting height. */
  sinkMps(aboveStartM: number): number;
  /** The thrust field of an attitude target that gives this sink rate at this tilt. */
  thrust(sinkMps: number, tiltRad: number): number;
}

export interface Path {
  readonly description: string;
  setpoint(timeS: number, cockpit: Cockpit): MavLinkData;
}

function level(cockpit: Cockpit, bearingRad: number, speedMps: number, yawRad: number): MavLinkData {
  return velocityTarget(
    add(scale(toward(bearingRad), speedMps), [0, 0, cockpit.sinkMps(0)]),
    wrapAngle(yawRad),
  );
}

/** A value that is drawn again at intervals. */
function stepping<T>(intervalS: () => number, next: () => T): (timeS: number) => T {
  let [dueS, value] = [intervalS(), next()];
  return (timeS) => {
    if (timeS >= dueS) [dueS, value] = [timeS + intervalS(), next()];
    return value;
  };
}

function tiltSteps(draw: Draw, limitDeg: number): Path {
  const angleRad = (): number => radians(draw.between(-limitDeg, limitDeg));
  const tilt = stepping(
    () => draw.between(1.5, 4),
    () => [angleRad(), angleRad()] as const,
  );
  return {
    description: `attitude setpoints, tilt steps to ${limitDeg} deg per axis`,
    setpoint(timeS, cockpit) {
      const [rollRad, pitchRad] = tilt(timeS);
      const thrust = cockpit.thrust(cockpit.sinkMps(0), Math.hypot(rollRad, pitchRad));
      const target = attitudeTarget(fromEuler(rollRad, pitchRad, cockpit.headingRad), thrust);
      const { BODY_ROLL_RATE_IGNORE, BODY_PITCH_RATE_IGNORE, BODY_YAW_RATE_IGNORE } =
        common.AttitudeTargetTypemask;
      return Object.assign(target, {
        typeMask: BODY_ROLL_RATE_IGNORE | BODY_PITCH_RATE_IGNORE | BODY_YAW_RATE_IGNORE,
      });
    },
  };
}

export const PATHS = {
  hover: () => ({
    description: 'hover on a position target',
    setpoint: (_timeS, { startNedM }) => positionTarget(startNedM),
  }),
  cruise(draw) {
    const speedMps = draw.between(2, 5);
    return {
      description: `straight ${speedMps} m/s cruise`,
      setpoint: (_timeS, cockpit) => level(cockpit, cockpit.headingRad, speedMps, cockpit.headingRad),
    };
  },
  square(draw) {
    const [speedMps, legS, turnsNose] = [
      draw.between(2.5, 4.5),
      draw.between(7, 12),
      draw.oneOf([true, false]),
    ];
    return {
      description: `${speedMps} m/s square by velocity steps, ${turnsNose ? 'nose along each leg' : 'fixed yaw'}`,
      setpoint(timeS, cockpit) {
        const bearingRad = cockpit.headingRad + (Math.floor(timeS / legS) * Math.PI) / 2;
        return level(cockpit, bearingRad, speedMps, turnsNose ? bearingRad : cockpit.headingRad);
      },
    };
  },
  circle(draw) {
    const [speedMps, radiusM, sense] = [draw.between(3, 5.5), draw.between(10, 20), draw.oneOf([1, -1])];
    return {
      description: `${speedMps} m/s circle of ${radiusM} m radius, nose forward`,
      setpoint(timeS, cockpit) {
        const bearingRad = cockpit.headingRad + (sense * timeS * speedMps) / radiusM;
        return level(cockpit, bearingRad, speedMps, bearingRad);
      },
    };
  },
  survey(draw) {
    const [speedMps, laneS] = [draw.between(4, 6), draw.between(10, 16)];
    return {
      description: `${speedMps} m/s lawnmower`,
      setpoint(timeS, cockpit) {
        const lane = Math.floor(timeS / laneS);
        const turns = timeS % laneS > laneS - 2 ? 0.5 : lane % 2;
        const bearingRad = cockpit.headingRad + turns * Math.PI;
        return level(cockpit, bearingRad, speedMps, bearingRad);
      },
    };
  },
  dashes(draw) {
    const speedMps = draw.between(8, 12);
    const leg = stepping(
      () => draw.between(4, 8),
      () => [draw.bearingRad(), draw.oneOf([0, speedMps, speedMps])] as const,
    );
    return {
      description: `${speedMps} m/s dashes with hard stops and turns`,
      setpoint: (timeS, cockpit) => level(cockpit, ...leg(timeS), cockpit.headingRad),
    };
  },
  hops(draw) {
    const offset = stepping(
      () => draw.between(6, 12),
      (): Vector3 => [draw.between(-20, 20), draw.between(-20, 20), draw.between(-6, 0)],
    );
    return {
      description: 'a new position target every 6 to 12 s',
      setpoint: (timeS, { startNedM }) => positionTarget(add(startNedM, offset(timeS))),
    };
  },
  climbs(draw) {
    const aboveM = stepping(
      () => draw.between(7, 12),
      () => draw.between(0, 20),
    );
    return {
      description: 'climbs and descents while creeping at 1 m/s',
      setpoint(timeS, cockpit) {
        const velocityNedMps = add(toward(cockpit.headingRad), [0, 0, cockpit.sinkMps(aboveM(timeS))]);
        return velocityTarget(velocityNedMps, cockpit.headingRad);
      },
    };
  },
  wander(draw) {
    const leg = stepping(
      () => draw.between(0.5, 3),
      () => [draw.bearingRad(), draw.between(0, 6), draw.bearingRad()] as const,
    );
    return {
      description: 'velocity and yaw steps every 0.5 to 3 s',
      setpoint: (timeS, cockpit) => level(cockpit, ...leg(timeS)),
    };
  },
  pause: () => ({
    description: 'zero-velocity hover',
    setpoint: (_timeS, { headingRad }) => velocityTarget(ZERO, headingRad),
  }),
  attitude: (draw) => tiltSteps(draw, draw.between(8, 15)),
  attitude_hard: (draw) => tiltSteps(draw, draw.between(20, 26)),
} satisfies Record<string, (draw: Draw) => Path>;
export type PathName = keyof typeof PATHS;
