// What the console says beyond the report's words, which it shares.
import * as report from '../../../wording/flow-words.js';
import type { Action } from '../../../schema/action.js';
import type { FlowState, Reason } from '../../../schema/flow.js';

export const figure = (value: number | null, unit: string, decimals = 1): string =>
  value === null ? 'unknown' : `${Number(value.toFixed(decimals))}\u00A0${unit}`;

export function clock(lengthS: number): string {
  const seconds = Math.max(0, Math.floor(lengthS));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export const dateWords = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A flow of raw MAVLink has no action. */
export const actionWords = (action: Action | null): string =>
  action ? capitalised(report.actionWords(action)) : 'Its own MAVLink commands';

export const STATE_WORDS: Record<FlowState, string> = {
  VALIDATING: 'Checking',
  REJECTED: 'Rejected',
  ESCALATED: 'Waiting',
  EXECUTING: 'Flying',
  CLOSED: 'Completed',
  ABORTED: 'Aborted',
};

const LIMIT_WORDS: Partial<Record<string, [breach: string, unit: string]>> = {
  max_altitude_above_home_m: ['Too high', 'm'],
  min_altitude_above_home_m: ['Too low', 'm'],
  max_distance_from_home_m: ['Too far from home', 'm'],
  max_speed_mps: ['Too fast', 'm/s'],
  max_climb_rate_mps: ['Too steep', 'm/s'],
  min_battery_percent: ['Battery too low', '%'],
};

/** A limit's figures say it all. Any other reason needs the guard's own message. */
export function reasonWords({ code, rule = '', limit, value, message }: Reason): {
  title: string;
  detail: string;
} {
  const words = code === 'limit_exceeded' ? LIMIT_WORDS[rule] : undefined;
  if (!words || typeof limit !== 'number' || typeof value !== 'number') {
    return { title: report.reasonWords(code), detail: capitalised(message.replace(`${rule}: `, '')) };
  }
  const [breach, unit] = words;
  return { title: `${breach}: ${figure(value, unit, 2)}`, detail: `The limit is ${figure(limit, unit, 2)}.` };
}
