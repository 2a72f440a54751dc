// Who has the vehicle and why, in words for a glance.
import { channelWords } from '../../../wording/channel-words.js';
import { latchWords, levelWords, sentence } from '../../../wording/words.js';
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
  pilot: {
    who: 'human',
    headline: 'Pilot has control',
    why: 'The guard sends nothing. Switching to Guided or Offboard hands it back.',
  },
  operator: { who: 'human', headline: 'Ground station has control', why: SILENT },
  failsafe: { who: 'alarm', headline: 'Autopilot failsafe', why: SILENT },
};

const WAYS_TO_END_A_LATCH = 'Locked until Resume, baudguard resume, or a switch to Guided or Offboard.';
const WAYS_TO_END_A_KILL = 'No agent may arm or fly until Resume or baudguard resume.';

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
  return `${level === 'known' ? sentence(latchWords(latch)) : doubt(status)} ${status.killed ? WAYS_TO_END_A_KILL : WAYS_TO_END_A_LATCH}`;
}

function agentsControl({ open_flows: flows }: GuardStatus): Control {
  const flow = flows.find(({ state }) => state === 'EXECUTING');
  const why = flow ? `${flow.agent_id}: ${actionWords(flow.action)}` : 'All checks pass. It is free to fly.';
  return { who: 'agent', headline: 'Agent has control', why };
}

/** `killed` is the guard's wish. Only telemetry says that the motors are off. */
function killControl({ vehicle, guard }: GuardStatus): Control | undefined {
  if (!vehicle.armed && vehicle.mode !== null)
    return { who: 'alarm', headline: 'Motors killed', why: WAYS_TO_END_A_KILL };
  if (guard.decision !== 'engage_kill') return undefined;
  return {
    who: 'alarm',
    headline: 'Kill sent, not confirmed',
    why: 'Telemetry does not show the motors off.',
  };
}

function lockWords({ killed, latch }: GuardStatus): string | undefined {
  if (killed) return `A Kill was ordered. ${WAYS_TO_END_A_KILL}`;
  return latch === null ? undefined : `${sentence(latchWords(latch))} ${WAYS_TO_END_A_LATCH}`;
}

/** The first that fits wins, as in the guard's own decision. */
export function controlOf(status: GuardStatus): Control {
  const { guard, vehicle, not_ready: missing } = status;
  const kill = status.killed && !status.monitor ? killControl(status) : undefined;
  if (kill) return kill;
  const lock = lockWords(status);
  const other = OTHERS[guard.holder];
  if (other) return lock ? { ...other, why: `The guard sends nothing. ${lock}` } : other;
  if (lock && !vehicle.armed) return { who: 'guard', headline: 'Agents are locked out', why: lock };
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
