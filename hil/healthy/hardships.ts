// What a healthy flight meets. None of it makes the vehicle unfit to fly, so none of it may cause a hold.
import { add, scale, subtract, ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { toGeo } from '../../src/sim/physics/geodesy.js';
import type { GpsFix } from '../../src/sim/physics/gps.js';
import type { Motors, Truth, Wind } from '../../src/sim/physics/quadrotor.js';
import type { Faults } from '../lockstep/aircraft.js';
import { toward } from '../lockstep/bearing.js';
import type { Draw } from '../recording/draw.js';

const RTK_FIXED = { fixType: 6, horizontalAccuracyM: 0.03, verticalAccuracyM: 0.05 } as const;
const PLAIN = { fixType: 3, horizontalAccuracyM: 1.5, verticalAccuracyM: 2 } as const;
const LOST = { fixType: 1, satellites: 0, horizontalAccuracyM: 99, verticalAccuracyM: 99 } as const;
const HIGHEST_HILL_M = 14;

/** True and false by turns, for drawn lengths of time. */
function alternating(onS: () => number, offS: () => number): (timeS: number) => boolean {
  let [isOn, dueS] = [false, offS()];
  return (timeS) => {
    if (timeS >= dueS) [isOn, dueS] = [!isOn, timeS + (isOn ? offS() : onS())];
    return isOn;
  };
}

/** Every minute or two the wind goes to a new speed and direction, within a few seconds. */
function changingWind(draw: Draw): (timeS: number) => Wind {
  let change = { fromNedMps: ZERO, toNedMps: ZERO, startS: 0, lastsS: 1, nextS: 0 };
  return (timeS) => {
    if (timeS >= change.nextS) {
      const toNedMps = scale(toward(draw.bearingRad()), draw.between(0, 8));
      const [lastsS, nextS] = [draw.between(2, 15), timeS + draw.between(50, 120)];
      change = { fromNedMps: change.toNedMps, toNedMps, startS: timeS, lastsS, nextS };
    }
    const { fromNedMps, toNedMps, startS, lastsS } = change;
    const meanNedMps = add(
      fromNedMps,
      scale(subtract(toNedMps, fromNedMps), Math.min((timeS - startS) / lastsS, 1)),
    );
    return { meanNedMps, gustSigmaMps: 0.2 + 0.15 * Math.hypot(...meanNedMps) };
  };
}

/** The first receiver gains and loses RTK, which moves its fix by about 3 m. Either may lose its fix, but never both. */
function twoReceivers(draw: Draw): (timeS: number) => (fix: GpsFix) => GpsFix[] {
  const errorNedM = (sizeM: number): Vector3 =>
    add(scale(toward(draw.bearingRad()), sizeM), [0, 0, draw.between(-2, 2)]);
  const firstErrorNedM = errorNedM(draw.between(2, 3.5));
  const secondErrorNedM = add(scale(firstErrorNedM, 0.5), scale(errorNedM(1), 0.7));
  const hasRtk = alternating(
    () => draw.between(60, 200),
    () => draw.between(40, 120),
  );
  const isOneLost = alternating(
    () => draw.between(20, 90),
    () => draw.between(100, 250),
  );
  const lostReceiver = draw.oneOf([0, 1]);
  const moved = (fix: GpsFix, byNedM: Vector3): GpsFix => ({
    ...fix,
    ...PLAIN,
    ...toGeo(add(fix.positionNedM, byNedM)),
  });
  return (timeS) => {
    const [isRtk, isLost] = [hasRtk(timeS), isOneLost(timeS)];
    return (fix) =>
      [isRtk ? { ...fix, ...RTK_FIXED } : moved(fix, firstErrorNedM), moved(fix, secondErrorNedM)].map(
        (each, receiver) =>
          isLost && receiver === lostReceiver ? { ...each, ...LOST, velocityNedMps: ZERO } : each,
      );
  };
}

/** A payload of up to a quarter of the weight, a little ahead of the centre or behind it, is as weaker motors. */
function payload(draw: Draw, flightS: number): (timeS: number) => Motors | undefined {
  const [share, offCentre] = [1 / draw.between(1.1, 1.25), draw.between(-0.03, 0.03)];
  const dropS = flightS * draw.between(0.2, 0.8);
  const [front, rear] = [share - offCentre, share + offCentre];
  return (timeS) => (timeS < dropS ? [front, rear, front, rear] : undefined);
}

/** Everything that is not nominal, at a time since the take-off. */
export function drawHardships(draw: Draw, flightS: number): (timeS: number, truth: Truth) => Faults {
  const [wind, receivers, load] = [changingWind(draw), twoReceivers(draw), payload(draw, flightS)];
  // At full thrust: up to half of the Earth's horizontal field, which is 0.22 gauss.
  const currentGauss = scale(
    add(toward(draw.bearingRad()), [0, 0, draw.between(-1, 1)]),
    draw.between(0.04, 0.11),
  );
  const hillSpacingM = draw.between(20, 60);
  return (timeS, { motors: [a, b, c, d], positionNedM: [northM, eastM] }) => ({
    wind: wind(timeS),
    receivers: receivers(timeS),
    motorShares: load(timeS),
    // In twentieths, since ArduCopter takes each change as three parameters.
    compassBiasGauss: scale(currentGauss, Math.round(20 * ((a + b + c + d) / 4) ** 1.5) / 20),
    groundHeightM: HIGHEST_HILL_M * (Math.sin(northM / hillSpacingM) * Math.sin(eastM / hillSpacingM)) ** 2,
  });
}
