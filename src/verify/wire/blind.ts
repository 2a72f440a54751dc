// A guard that cannot see the mode asks for none, and soon sends nothing: a pilot may have taken over.
import type { Cycle } from '../cycle.js';
import { finding } from '../properties/observed.js';
import { BLIND_STOP_REASON } from '../properties/safe-commands.js';
import type { Finding } from '../report.js';
import { quoted, seconds } from '../wording.js';
import type { Scene } from './scene.js';

/** The guard is blind with a mode reading, or a newest sample, older than these. */
const [MODE_AGE_NS, SAMPLE_AGE_NS] = [1.5e9, 1e9];
/** A cycle, and rounding. */
const SLACK_NS = 0.15e9;

/** False only if the frames prove that the guard could see the mode. */
export function mayBeBlind({ vehicle, echoes }: Scene, nowNs: number): boolean {
  if (!vehicle) return true;
  const lagNs = echoes.maxLagNs(nowNs);
  const modeAgeNs = nowNs + Math.max(lagNs, vehicle.modeLagNs) - vehicle.modeDatedNs;
  return modeAgeNs + SLACK_NS > MODE_AGE_NS || nowNs + lagNs + SLACK_NS - vehicle.sampleNs > SAMPLE_AGE_NS;
}

export function faultsWhileBlind(scene: Scene, cycle: Cycle): Finding[] {
  const { vehicle } = scene;
  const { actuation } = cycle;
  if (!vehicle || !actuation) return [];
  const nowNs = Number(cycle.stampNs);
  const blindNs = nowNs - vehicle.modeNs - MODE_AGE_NS - SLACK_NS;
  const fault = (kind: string, what: string) => [
    finding(
      cycle,
      kind,
      `${what}, though the mode had not been heard for ${seconds(nowNs - vehicle.modeNs)}`,
    ),
  ];
  const { mode_request: request, actuator_command: command, reason } = actuation;
  if (request && blindNs > 0) return fault('mode_request_while_blind', `${quoted(request)} was requested`);
  // A guard that was stalled, or stood aside, has had no chance to send its stop.
  const mayStop = Math.min(blindNs, nowNs - scene.wokeNs + 1) <= vehicle.traits.blindStopNs;
  if (command && !command.throttle && !mayStop)
    return fault('command_while_blind', `${quoted(reason)} was commanded`);
  if (reason !== BLIND_STOP_REASON || (vehicle.traits.blindStopNs > 0 && mayBeBlind(scene, nowNs))) return [];
  const message = `${quoted(reason)} was commanded, which only an ArduCopter that is not heard may be sent`;
  return [finding(cycle, 'stop_without_blindness', message)];
}
