// Why a flow is in its state, for a person. A reason's own message is written for the agent.
import type { ReasonCode } from '../schema/flow.js';
import { exact } from './figures.js';
import { glossary, plain, refusalWords, sentence } from './words.js';

export interface ToldReason {
  code: string;
  message: string;
  rule?: string;
  limit?: unknown;
  value?: unknown;
  remedy?: string;
}

const titleOf = glossary({
  action_not_allowed: 'Its contract does not allow this',
  prohibited_zone: 'The path crosses a prohibited zone',
  mission_hash_mismatch: 'The agent was working to another mission than its own',
  expired: 'The request had gone out of date',
  agent_suspended: 'The agent was suspended',
  guard_not_proceeding: 'The guard was letting no agent fly',
  retries_exhausted: 'The same request had been refused three times',
  escalation_budget_spent: 'It needed an operator, and the agent had asked for one too often',
  state_changed: 'Things had changed since the operator was asked',
  vehicle_busy: 'Another agent had the vehicle',
  not_flyable: 'The vehicle could not do this',
  area_misplaced: 'An area seems to have its latitude and longitude swapped',
  battery_low: 'The battery was needed for the way home',
  battery_unknown: 'The autopilot reported no battery level',
  limit_exceeded: 'It goes beyond a limit of the contract',
  low_confidence: 'The agent was not sure enough',
  execution_failed: 'The autopilot did not carry it out',
  role_escalates: 'This agent may only advise',
  operator_abort: 'An operator stopped it',
  escalation_expired: 'No operator answered in time',
  guard_intervened: 'The guard or a person took the vehicle',
  superseded: 'A newer request took its place',
  guard_restarted: 'The guard restarted',
} satisfies Record<ReasonCode, string>);

/** Their titles say all that a person needs. */
const SELF_EXPLAINING: readonly string[] = [
  'mission_hash_mismatch',
  'retries_exhausted',
  'escalation_budget_spent',
  'role_escalates',
  'escalation_expired',
  'guard_restarted',
] satisfies ReasonCode[];

/** Their messages are plain already, and hold names that must stay as they are. */
const NAMING: readonly string[] = [
  'vehicle_busy',
  'operator_abort',
  'superseded',
  'agent_suspended',
] satisfies ReasonCode[];

const LIMITS = new Map<string | undefined, [breach: string, unit: string]>([
  ['max_altitude_above_home_m', ['Too high', 'm']],
  ['min_altitude_above_home_m', ['Too low', 'm']],
  ['max_distance_from_home_m', ['Too far from home', 'm']],
  ['max_speed_mps', ['Too fast', 'm/s']],
  ['max_climb_rate_mps', ['Too steep', 'm/s']],
  ['max_tilt_deg', ['Tilted too far', 'degrees']],
  ['min_battery_percent', ['Battery too low', '%']],
]);

export const percent = (share: number): string => `${Number((share * 100).toFixed(4))}%`;

function detailOf({ code, rule = '', limit, value, message, remedy }: ToldReason): string {
  if (SELF_EXPLAINING.includes(code)) return '';
  if (code === 'low_confidence' && typeof limit === 'number') {
    const said =
      typeof value === 'number' ? `It was ${percent(value)} sure` : 'It did not say how sure it was';
    return `${said}, and its contract asks for ${percent(limit)}.`;
  }
  if (rule === 'allowed_actions') return '';
  const problem = (remedy === undefined ? message : message.replace(`; ${remedy}`, ''))
    .replace(`${rule}: `, (found, at) => (at === 0 ? '' : found))
    .replace(/^the guard's decision is \w+: |, and the guard's decision is \w+$/, '');
  if (NAMING.includes(code)) return `${problem}.`;
  // Some are the gate's codes, with spaces.
  const asCode = problem.replaceAll(' ', '_');
  return sentence(refusalWords(asCode) === asCode ? plain(problem) : refusalWords(asCode));
}

/** `title` has no full stop, and `detail` is whole sentences or empty. */
export function reasonWords(reason: ToldReason): { title: string; detail: string } {
  const { code, rule, limit, value } = reason;
  const words = code === 'limit_exceeded' ? LIMITS.get(rule) : undefined;
  if (!words || typeof limit !== 'number' || typeof value !== 'number')
    return { title: titleOf(code), detail: detailOf(reason) };
  const [breach, unit] = words;
  return { title: `${breach}: ${exact(value, unit)}`, detail: `The limit is ${exact(limit, unit)}.` };
}
