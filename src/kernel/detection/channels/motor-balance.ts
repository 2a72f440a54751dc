// Each motor should keep its share of the work. Healthy airframes are out of balance by hundreds of
// microseconds, so a motor is compared only with its own past.
import type { Channel } from '../channel.js';
import { follow, isContinuous } from '../series.js';

const SMOOTHING_S = 2.5;
const MEMORY_S = 90;
/** The controller's integrators find the airframe's trim in the first seconds of a flight. */
const SETTLING_S = 8;
const [MIN_OUTPUT_US, MAX_OUTPUT_US] = [800, 2200];

interface State {
  flight: { bootS: number; flownS: number; sharesUs: number[]; usualUs: number[] } | undefined;
}

export const motorBalance: Channel<State, 'motor_balance'> = {
  expects: { motor_balance: { sigma: 30, leastSigma: 10, unit: 'µs', suspects: 'motors' } },
  initial: () => ({ flight: undefined }),

  observe(state, sample, moment) {
    if (!moment.aloft) state.flight = undefined;
    if (sample.type !== 'motors' || !moment.aloft) return undefined;
    const outputsUs = sample.outputsUs.slice(0, moment.rotors);
    const areMotors = outputsUs.every((us) => us >= MIN_OUTPUT_US && us <= MAX_OUTPUT_US);
    if (moment.rotors < 4 || outputsUs.length < moment.rotors || !areMotors) return undefined;

    const meanUs = outputsUs.reduce((sum, us) => sum + us) / outputsUs.length;
    const sharesUs = outputsUs.map((us) => us - meanUs);
    const flight = (state.flight ??= { bootS: moment.bootS, flownS: 0, sharesUs, usualUs: sharesUs });
    const stepS = moment.bootS - flight.bootS;
    flight.bootS = moment.bootS;
    if (!isContinuous(stepS)) return undefined;
    flight.flownS += stepS;
    const toward = (fromUs: number[], toUs: number[], timeConstantS: number) =>
      fromUs.map((us, motor) => follow(us, toUs[motor] ?? NaN, stepS, timeConstantS));
    flight.sharesUs = toward(flight.sharesUs, sharesUs, SMOOTHING_S);

    // Speed, wind and turns load some motors and unload others by as much. A weak motor rises alone.
    const changesUs = flight.sharesUs.map((us, motor) => us - (flight.usualUs[motor] ?? NaN));
    const error = Math.max(0, Math.max(...changesUs) + Math.min(...changesUs)) / moment.widening;
    const settled = flight.flownS > SETTLING_S;
    if (!settled || !moment.isBad('motor_balance', error)) {
      flight.usualUs = toward(flight.usualUs, flight.sharesUs, Math.min(flight.flownS, MEMORY_S));
    }
    return settled ? { motor_balance: error } : undefined;
  },
};
