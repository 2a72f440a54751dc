// Telemetry, as the mode tracker takes it.
import type { RadioSample } from '../../schema/samples.js';
import { mayCommand } from '../output/wire.js';
import type { Flight } from '../step.js';
import { latchOf } from '../supervisor/state.js';
import { settledS } from '../vehicle/link-clock.js';
import { fresh, hasParameters, isOnGround } from '../vehicle/state.js';
import { tell } from './tell.js';

/** An autopilot applies the position that it finds its switch in within this time. */
const STARTING_UP_S = 1.5;
const RADIO_SILENCE_S = 1;

export const agentIsOnSticks = ({ state, autopilot, nowS }: Flight): boolean =>
  nowS - state.agentSticksS <= autopilot.quirks.sticksLastS;

/** Call after each sample that tells of the mode, the arming, the landed state or the radio receiver. */
export function tellReading(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { armed, failsafe, mode, intendedMode, modeS, radio } = vehicle;
  if (modeS === -Infinity) return;
  const wasArmed = state.supervisor.modes.seen?.armed;
  // After a battery swap, heartbeats come before the first attitude shows that the clock has gone back.
  const mayHaveRestarted = !fresh(vehicle.attitude, nowS);
  const isStarting =
    mayHaveRestarted ||
    state.notReady !== undefined ||
    nowS - Math.max(state.readyS, radio.foundS) < STARTING_UP_S;
  const reading = {
    armed,
    airborne: !isOnGround(vehicle),
    landing: vehicle.landed?.state === 'landing',
    failsafe,
    mode,
    intendedMode,
    atS: modeS,
    settledS: settledS(vehicle.clock, modeS, hasParameters(vehicle)),
    radioSoundS: radio.soundS,
    startingUp: !armed && isStarting,
    agentIsOnSticks: agentIsOnSticks(flight),
    mayHaveRadio: state.notReady !== undefined || (!radio.isLost && modeS - radio.heardS < RADIO_SILENCE_S),
  };
  tell(flight, {
    type: 'reading',
    reading,
    finished: (previous) => autopilot.finished(previous, vehicle, nowS),
  });

  // A guard that only monitors has landed nothing, so its own latch ends with the flight.
  const isOwnLatch = Number.isFinite(latchOf(state.supervisor.state)?.sinceS);
  if (wasArmed && !armed && isOwnLatch && !mayCommand(flight)) tell(flight, { type: 'resume' });
}

/** `sample` is undefined when the autopilot says that the radio is lost. */
export function tellSwitches(flight: Flight, sample: RadioSample | undefined, atS: number): void {
  const { state, vehicle, autopilot } = flight;
  const isLive = sample !== undefined && vehicle.radio.heardS === atS;
  const switches = isLive ? autopilot.radio.switchesIn(vehicle.parameters, sample.pulsesUs) : undefined;
  if (switches && state.resumedPulsesUs) {
    const before = autopilot.radio.switchesIn(vehicle.parameters, state.resumedPulsesUs);
    state.resumedPulsesUs = undefined;
    tell(flight, { type: 'radio', switches: before, atS });
  }
  if (switches || state.supervisor.modes.switches.liveS !== undefined)
    tell(flight, { type: 'radio', switches, atS });
}

/** A switch that moves after it takes the vehicle, though the radio's parameters have yet to be read. */
export function tellResume(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { isLost, heardS } = vehicle.radio;
  const isUnread = !state.supervisor.modes.switches.settled && !isLost && nowS - heardS < RADIO_SILENCE_S;
  state.resumedPulsesUs = isUnread ? state.pulsesUs : undefined;
  tell(flight, { type: 'resume' });
}
