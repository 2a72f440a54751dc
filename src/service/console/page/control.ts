// The banner's words. A headline says what the vehicle does only if telemetry shows it.
import type { ApiStatus } from '../../../schema/api.js';
import type { RegisteredAgent } from '../../../schema/contract.js';
import type { GuardStatus, Observed } from '../../../schema/views.js';
import { faultWords } from '../../../wording/channel-words.js';
import { actionTitle } from '../../../wording/flow-story.js';
import { latchWords, plain, sentence } from '../../../wording/words.js';
import { activityWords, lastSeenWords } from './seen.js';

export interface Control {
  who: 'agent' | 'guard' | 'human' | 'alarm' | 'nobody' | 'stale';
  headline: string;
  /** It holds no live figure, so that it stays still for long enough to be read. */
  why: string;
  /** Of what is shown, where that is not the present. */
  ageS?: number;
}

type Seen = GuardStatus & { observed: Observed };

const control = (who: Control['who'], headline: string, ...why: (string | false | undefined)[]): Control => ({
  who,
  headline,
  why: why.filter(Boolean).join(' '),
});

const MAY_ARM = 'Agents are not locked out.';
const SILENT = 'The guard sends nothing.';
const OTHERS: Partial<Record<string, [who: Control['who'], headline: string, wayBack: string]>> = {
  pilot: ['human', 'Pilot has control', 'Switching to Guided or Offboard hands it back.'],
  operator: ['human', 'Ground station has control', 'Resume hands it back.'],
  failsafe: ['alarm', 'Autopilot failsafe', 'Resume hands it back.'],
};

/** By the guard's decision: the headline once the vehicle follows it, and until then. */
const GUARD_DOES: Partial<Record<string, [followed: string, asked: string]>> = {
  hold: ['Guard is holding', 'Hold not confirmed'],
  engage_land: ['Guard is landing', 'Landing not confirmed'],
  engage_rtl: ['Guard is flying home', 'Return not confirmed'],
};

/** The first fault of a flight. On the ground, with none, whatever is wrong now. */
function faultOf({ intervention, level, level_reason: reason, drift }: GuardStatus): string | undefined {
  const present = level === 'known' ? null : reason === 'within_thresholds' ? drift.last_bad_channel : reason;
  const cause = intervention?.cause ?? present;
  return cause === null ? undefined : sentence(faultWords(cause));
}

function lockOf({ killed, latch, intervention }: GuardStatus): string | undefined {
  if (killed) return 'A Kill was ordered. No agent may arm or fly until Resume.';
  if (latch === null) return undefined;
  const isImplied =
    intervention?.cause && ['fault_persists', 'mode_unknown', intervention.cause].includes(latch);
  return `${isImplied ? '' : `${sentence(latchWords(latch))} `}Locked until Resume, or a switch to Guided or Offboard.`;
}

const itIs = ({ observed }: Seen) => `It is ${activityWords(observed)}.`;

function taskOf({ open_flows: flows }: GuardStatus): string | undefined {
  const flow = flows.find(({ state }) => state === 'EXECUTING');
  return flow && `${flow.agent_id}: ${actionTitle(flow.action)}.`;
}

function disarmed(status: Seen): Control {
  const { observed, killed, monitor, orders, not_ready: missing } = status;
  const [fault, lock] = [faultOf(status), lockOf(status)];
  const kill = orders.findLast(({ order }) => order.command === 'kill');
  if (killed && !monitor)
    return control('alarm', !kill || kill.state === 'confirmed' ? 'Motors killed' : 'Motors are off', lock);
  if (observed.activity === 'stopped_in_flight')
    return control('alarm', 'Motors stopped in flight', fault, lock);
  if (observed.activity === 'landed') {
    const doubt = observed.place?.trusted === false && 'Its position is not certain.';
    return control(lock ? 'guard' : 'nobody', 'Landed, motors off', doubt, fault, lock ?? MAY_ARM);
  }
  if (lock) return control('guard', 'Agents are locked out', 'The motors are off.', lock);
  if (missing !== null) return control('nobody', 'Guard is not ready', sentence(plain(missing)));
  return control('nobody', 'Nobody is flying', 'The motors are off.', fault, MAY_ARM);
}

function guardsControl(status: Seen): Control {
  const { guard, observed, intervention } = status;
  const [fault, lock] = [faultOf(status), lockOf(status)];
  const why = [fault, lock, !fault && !lock && 'It was asked to end the flight.'];
  const [followed, asked] = GUARD_DOES[guard.decision] ?? [];
  if (followed === undefined || asked === undefined)
    return control('guard', 'Guard is blocking the agent', fault, lock, itIs(status));
  const isFollowed =
    guard.decision === 'engage_land' ? observed.activity === 'landing' : intervention?.followed;
  return control(observed.hears_guard === false ? 'alarm' : 'guard', isFollowed ? followed : asked, ...why);
}

function agentsControl(status: Seen, agents: readonly RegisteredAgent[]): Control {
  const { observed } = status;
  if (observed.hears_guard === false)
    return control('alarm', 'Vehicle does not hear the guard', itIs(status), 'No order may reach it.');
  const own = status.open_flows.find(({ state, source }) => state === 'EXECUTING' && source === 'battery');
  if (own) {
    const asked = own.action?.type === 'rtl' ? 'sent home' : 'landing not confirmed';
    return control(
      'guard',
      `Low battery: ${observed.activity === 'landing' ? 'landing' : asked}`,
      'The guard flies it, and takes no new work.',
    );
  }
  const task = taskOf(status);
  if (!task && (observed.activity === 'landing' || observed.activity === 'returning'))
    return control(
      'guard',
      `Still ${activityWords(observed)}`,
      'It goes on unless an agent or a pilot takes over.',
    );
  if (status.trespasses.some(({ zone }) => zone !== null))
    return control('alarm', 'Inside a prohibited zone', itIs(status), task);
  if (status.stopped_by.length > 0) {
    const barred = 'The other agents are barred until it releases them, or you send Resume.';
    return control('guard', `Stopped by ${status.stopped_by.join(', ')}`, itIs(status), task, barred);
  }
  if (task) return control('agent', 'Agent has control', task);

  const mayFly = (id: string) => agents.find(({ agent_id }) => agent_id === id)?.contract.role !== 'MONITOR';
  const flyers = status.agents.filter(({ agent_id }) => mayFly(agent_id));
  const suspended = flyers.filter(({ suspension }) => suspension !== null).map(({ agent_id }) => agent_id);
  const barred =
    suspended.length > 0 && `${suspended.join(', ')} ${suspended.length > 1 ? 'are' : 'is'} suspended.`;
  if (barred && suspended.length === flyers.length)
    return control('guard', `Suspended, and ${activityWords(observed)}`, barred, 'Land brings it down.');
  return control(
    'agent',
    'Agent has control',
    itIs(status),
    barred ? `${barred} The others may fly.` : 'An agent may fly it.',
  );
}

/** The first that fits wins, as in the guard's own decision. */
function armed(status: Seen, agents: readonly RegisteredAgent[]): Control {
  const { guard, observed, monitor, not_ready: missing } = status;
  const [fault, lock] = [faultOf(status), lockOf(status)];
  if (guard.decision === 'engage_kill' && !monitor)
    return control('alarm', 'Kill sent, not confirmed', 'Telemetry shows the motors running.');
  const other = OTHERS[guard.holder];
  if (other) return control(other[0], other[1], SILENT, lock ?? other[2]);
  if (missing !== null)
    return control('nobody', 'Guard is not ready', sentence(plain(missing)), itIs(status));
  if (monitor) {
    const verdict = guard.decision !== 'proceed' && 'It would step in.';
    return control('alarm', 'Agent flies unguarded', 'The guard only monitors.', verdict, fault);
  }
  if (!observed.vehicle.airborne)
    return control('guard', 'On the ground, motors running', 'Keep clear.', taskOf(status), fault, lock);
  return guard.decision === 'proceed' ? agentsControl(status, agents) : guardsControl(status);
}

function vehiclesControl(status: GuardStatus, agents: readonly RegisteredAgent[]): Control {
  const { observed, not_ready: missing } = status;
  const lock = lockOf(status);
  if (!observed)
    return control(
      'nobody',
      'Guard is not ready',
      'Nothing is known of the vehicle.',
      sentence(plain(missing ?? 'starting')),
      lock,
    );
  if (!observed.live) {
    const unheard = control(
      'stale',
      'No word from the vehicle',
      `Last seen ${lastSeenWords(observed)}.`,
      status.killed && lock,
    );
    return { ...unheard, ageS: observed.age_s };
  }
  return observed.vehicle.armed ? armed({ ...status, observed }, agents) : disarmed({ ...status, observed });
}

/** `staleS` is the age of a status that is too old to act on. */
export function controlOf(status: ApiStatus, agents: readonly RegisteredAgent[], staleS?: number): Control {
  const { observed, stopped } = status;
  const present = vehiclesControl(status, agents);
  if (staleS === undefined) return present;
  const seen = observed ? `The vehicle was last seen ${lastSeenWords(observed)}.` : undefined;
  if (stopped === null)
    return {
      ...control(
        'stale',
        'No contact with the guard',
        `Last known: ${present.headline}.`,
        observed?.vehicle.armed && seen,
        'Reconnecting…',
      ),
      ageS: staleS,
    };
  return control(
    observed?.vehicle.armed ? 'guard' : 'nobody',
    stopped,
    seen,
    'The guard was shut down on purpose.',
  );
}

const NEXT_STEPS = {
  brake: 'locks the agents out and brakes',
  land: 'lands',
  return: 'flies home',
  kill: 'stops the motors',
};

/** What comes next in a hold, and when. */
export function countdownOf({
  intervention,
  latch,
  guard,
  observed,
  monitor,
}: GuardStatus): string | undefined {
  if (guard.decision !== 'hold' || !observed?.live || monitor) return undefined;
  const next = intervention?.next;
  if (!next) return 'Next: the guard waits for you.';
  const unless = latch === null ? 'the fault clears' : 'you act';
  if (!next.firm)
    return `Next: the guard ${NEXT_STEPS[next.step]} in ${Math.ceil(next.in_s)}\u00A0s at the earliest, unless the position settles.`;
  if (next.in_s > 0)
    return `Next: the guard ${NEXT_STEPS[next.step]} in ${Math.ceil(next.in_s)}\u00A0s, unless ${unless}.`;
  return `Next: the agent flies on once the checks pass. At another failure the guard ${NEXT_STEPS[next.step]}.`;
}
