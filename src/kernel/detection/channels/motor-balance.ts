// Each motor should keep its share of the work. Healthy airframes are out of balance by hundreds of
// microseconds, so a motor is compared only with its own past.
import { cos } from '../../../geometry/trigonometry.js';
import type { Channel } from '../channel.js';
import { follow, isContinuous } from '../series.js';

const SMOOTHING_S = 2.5;
const MEMORY_S = 90;
/** The controller's integrators find the airframe's trim in the first seconds of a flight. */
const SETTLING_S = 8;
const [MIN_OUTPUT_US, MAX_OUTPUT_US] = [700, 2300];
/** A motor's reserve is used up from here on, so that 92% of the throttle is a miss. */
const RESERVE_FROM_US = 1620;
const RESERVE_SMOOTHING_S = 0.5;
/** How much a change that only resembles a weak motor's is marked down for the rest. */
const MISFIT_WEIGHT = 1.5;

interface State {
  flight:
    | {
        wiring: string | undefined;
        bootS: number;
        flownS: number;
        sharesUs: number[];
        usualUs: number[];
        topUs: number;
      }
    | undefined;
}

const descending = (values: number[]) => values.toSorted((a, b) => b - a);
const sumOf = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

/**
 * How the shares change when one motor weakens, largest first, so that the motors' order is not needed. In a ring the
 * mixer makes up for its roll, pitch and yaw, which on a quadrotor is the same as raising it alone.
 */
function weakPatterns(count: number): number[][] {
  const motors = Array.from({ length: count }, (_, motor) => motor);
  const alone = motors.map((motor) => (motor === 0 ? count - 1 : -1));
  if (count === 4) return [alone];
  return [
    alone,
    descending(motors.map((motor) => 2 * cos((2 * Math.PI * motor) / count) + (motor % 2 ? -1 : 1))),
  ];
}

/** Speed, wind, turns and a shifted load raise some motors and lower others, in other patterns than a weak motor's. */
function weakShareUs(changesUs: number[]): number {
  const sorted = descending(changesUs);
  const fits = weakPatterns(sorted.length).map((pattern) => {
    const norm = sumOf(pattern.map((part) => part * part));
    const size = sumOf(pattern.map((part, rank) => part * (sorted[rank] ?? NaN))) / norm;
    const misfit = Math.sqrt(Math.max(0, sumOf(sorted.map((us) => us * us)) / norm - size * size));
    return (size - MISFIT_WEIGHT * misfit) * (pattern[0] ?? NaN);
  });
  return Math.max(0, ...fits);
}

export const motorBalance: Channel<State, 'motor_balance' | 'motor_reserve'> = {
  expects: {
    motor_balance: { sigma: 20, leastSigma: 10, unit: 'µs', suspects: 'motors' },
    motor_reserve: { sigma: 100, leastSigma: 100, unit: 'µs', suspects: 'motors' },
  },
  initial: () => ({ flight: undefined }),

  observe(state, sample, moment) {
    if (!moment.airborne) state.flight = undefined;
    if (sample.type !== 'motors' || !moment.aloft) return undefined;
    const { wiring } = sample;
    const outputsUs = sample.outputsUs.filter((us) => us !== 0);
    if (outputsUs.length < 4 || !outputsUs.every((us) => us >= MIN_OUTPUT_US && us <= MAX_OUTPUT_US))
      return undefined;
    if (wiring !== state.flight?.wiring || outputsUs.length !== state.flight?.sharesUs.length)
      state.flight = undefined;

    const meanUs = sumOf(outputsUs) / outputsUs.length;
    const sharesUs = outputsUs.map((us) => us - meanUs);
    const flight = (state.flight ??= {
      wiring,
      bootS: moment.bootS,
      flownS: 0,
      sharesUs,
      usualUs: sharesUs,
      topUs: meanUs,
    });
    const stepS = moment.bootS - flight.bootS;
    flight.bootS = moment.bootS;
    if (!isContinuous(stepS)) return undefined;
    flight.flownS += stepS;
    const toward = (fromUs: number[], toUs: number[], timeConstantS: number) =>
      fromUs.map((us, motor) => follow(us, toUs[motor] ?? NaN, stepS, timeConstantS));
    flight.sharesUs = toward(flight.sharesUs, sharesUs, SMOOTHING_S);

    const changesUs = flight.sharesUs.map((us, motor) => us - (flight.usualUs[motor] ?? NaN));
    const error = weakShareUs(changesUs) / moment.widening;
    const weakestUs = outputsUs[changesUs.indexOf(Math.max(...changesUs))] ?? meanUs;
    flight.topUs = follow(flight.topUs, weakestUs, stepS, RESERVE_SMOOTHING_S);
    const settled = flight.flownS > SETTLING_S;
    if (!settled || !moment.isMiss('motor_balance', error)) {
      flight.usualUs = toward(flight.usualUs, flight.sharesUs, Math.min(flight.flownS, MEMORY_S));
    }
    return settled
      ? { motor_reserve: Math.max(0, flight.topUs - RESERVE_FROM_US), motor_balance: error }
      : undefined;
  },
};
