// Asks for what the detector can use and a vehicle may lack: other sensors' streams, and the motors' wiring.
// Nothing waits for these, and they are asked for one at a time and only a few times.
import { CMD } from '../mavlink/dialect.js';
import { sendCommand } from '../output/wire.js';
import { type Flight, isDue } from '../step.js';
import { unreadWiring } from '../mavlink/motors.js';

const TRIES = 3;
/** Long enough to count a stream that already flows, so that none is ever slowed. */
const STREAM_PERIOD_S = 3;
const HEALTHY_SHARE = 0.7;
const PARAMETER_PERIOD_S = 0.09;

export function countWitnessFrame({ state, autopilot }: Flight, messageId: number): void {
  const { counts } = state.upkeep.witnesses;
  if (autopilot.witnessStreamsHz.has(messageId)) counts[messageId] = (counts[messageId] ?? 0) + 1;
}

export function requestWitnessStreams(flight: Flight): void {
  const { state, autopilot, nowS } = flight;
  const { witnesses } = state.upkeep;
  const windowS = nowS - (witnesses.windowStartS ??= nowS);
  if (windowS < STREAM_PERIOD_S) return;
  for (const [messageId, hz] of autopilot.witnessStreamsHz) {
    const tries = witnesses.tries[messageId] ?? 0;
    const flows = (witnesses.counts[messageId] ?? 0) >= hz * windowS * HEALTHY_SHARE;
    // One that flows earns its tries back, in case another client stops it.
    witnesses.tries[messageId] = flows ? 0 : tries + 1;
    if (!flows && tries < TRIES)
      sendCommand(flight, { id: CMD.SET_MESSAGE_INTERVAL, params: [messageId, Math.round(1e6 / hz)] });
  }
  Object.assign(witnesses, { counts: {}, windowStartS: nowS });
}

/** The parameter to ask for now, if any. */
export function nextWiringParameter(flight: Flight): string | undefined {
  const { state, vehicle, autopilot } = flight;
  const { witnesses } = state.upkeep;
  if (state.notReady !== undefined || witnesses.isWiringRead) return undefined;
  const triesOf = (name: string) => witnesses.tries[name] ?? 0;
  const [name] = unreadWiring(autopilot.wiring, vehicle.parameters, vehicle.identity.rotors)
    .filter((each) => triesOf(each) < TRIES)
    .sort((a, b) => triesOf(a) - triesOf(b));
  witnesses.isWiringRead = name === undefined;
  if (name === undefined || !isDue(flight, 'wiring', PARAMETER_PERIOD_S)) return undefined;
  witnesses.tries[name] = triesOf(name) + 1;
  return name;
}
