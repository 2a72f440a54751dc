// Who has the vehicle and why, in words for a glance.
import { channelWords } from '../../../tools/report/page/channel-words.js';
import { latchWords, levelWords, sentence } from '../../../tools/report/page/words.js';
import type { GuardStatus } from '../../../schema/views.js';
import { actionWords } from './words.js';

export interface Control {
  who: 'agent' | 'guard' | 'human' | 'alarm' | 'nobody';
  headline: string;
  why: string;
}

const GUARD_DOES: Partial<Record<string, string>> = {
  hold: 'holding',
  engage_land: 'landing',
  engage_rtl: 'flying home',
};

const SILENT = 'The guard sends nothing. Resume hands it back.';
const OTHERS: Partial<Record<string, Control>> = {
  pilot: { who: 'human', headline: 'Pilot has control', why: SILENT },
  operator: { who: 'human', headline: 'Ground station has control', why: SILENT },
  failsafe: { who: 'alarm', headline: 'Autopilot failsafe', why: SILENT },
};

/** Why the vehicle's state is not trusted. */
function doubt({ level_reason: reason, drift }: GuardStatus): string {
  // The autopilot's own complaint has words. Otherwise a check has failed.
  const complaint = levelWords(reason);
  if (complaint !== reason || drift.last_bad_channel === null) return sentence(complaint);
  return sentence(channelWords(drift.last_bad_channel).failure);
}

function guardsReason(status: GuardStatus): string {
  const { latch, level } = status;
  if (latch === null) return level === 'known' ? 'It was asked to end the flight.' : doubt(status);
  return `${level === 'known' ? sentence(latchWords(latch)) : doubt(status)} Locked until Resume.`;
}

function agentsControl({ open_flows: flows }: GuardStatus): Control {
  const flow = flows.find(({ state }) => state === 'EXECUTING');
  const why = flow ? `${flow.agent_id}: ${actionWords(flow.action)}` : 'All checks pass. It is free to fly.';
  return { who: 'agent', headline: 'Agent has control', why };
}

/** The first that fits wins, as in the guard's own decision. */
export function controlOf(status: GuardStatus): Control {
  const { guard, vehicle, not_ready: missing } = status;
  if (status.killed && !status.monitor) {
    return { who: 'alarm', headline: 'Motors killed', why: 'Arming is refused until Resume.' };
  }
  const other = OTHERS[guard.holder];
  if (other) return other;
  if (missing !== null) return { who: 'nobody', headline: 'Guard is not ready', why: sentence(missing) };
  if (!vehicle.armed) {
    const why = status.level === 'known' ? 'The motors are off. An agent may start them.' : doubt(status);
    return { who: 'nobody', headline: 'Nobody is flying', why };
  }
  if (status.monitor) {
    const verdict = guard.decision === 'proceed' ? 'All checks pass.' : `It would step in. ${doubt(status)}`;
    return { who: 'alarm', headline: 'Agent flies unguarded', why: `The guard only monitors. ${verdict}` };
  }
  if (guard.decision === 'proceed') return agentsControl(status);
  const headline = `Guard is ${GUARD_DOES[guard.decision] ?? 'blocking the agent'}`;
  return { who: 'guard', headline, why: guardsReason(status) };
}
