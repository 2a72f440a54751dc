// Numbers as a person reads them.

/** Up to here a time is given in seconds, and beyond it as a clock. */
const MAX_PLAIN_S = 120;

const two = (value: number) => String(value).padStart(2, '0');

/** A moment in a record that lasts `wholeS`: `9.5 s`, `12:03.5` or `1:12:03.5`. */
export function moment(timeS: number, wholeS: number, decimals = 1): string {
  if (wholeS <= MAX_PLAIN_S) return `${timeS.toFixed(decimals)}\u00A0s`;
  const [whole = '', fraction] = timeS.toFixed(decimals).split('.');
  const minutes = Math.floor(Number(whole) / 60);
  const clock = wholeS < 3600 ? String(minutes) : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${clock}:${two(Number(whole) % 60)}${fraction === undefined ? '' : `.${fraction}`}`;
}

export function duration(lengthS: number): string {
  if (lengthS < 59.95) return `${lengthS.toFixed(1)}\u00A0s`;
  const seconds = Math.round(lengthS);
  if (seconds < 3600) return `${Math.floor(seconds / 60)}\u00A0min ${seconds % 60}\u00A0s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)}\u00A0h ${minutes % 60}\u00A0min`;
}

export function distance(lengthM: number): string {
  const [value, unit] = Math.abs(lengthM) < 1000 ? [lengthM, 'm'] : [lengthM / 1000, 'km'];
  return `${Number(value.toFixed(Math.abs(value) < 10 ? 1 : 0))}\u00A0${unit}`;
}

/** A measurement. */
export const figure = (value: number | null, unit: string, decimals = 1): string =>
  value === null ? 'unknown' : `${Number(value.toFixed(decimals))}\u00A0${unit}`;

/** What somebody asked for, or a limit. Rounding could put it on the other side of that limit. */
export const exact = (value: number, unit: string): string => figure(value, unit, 6);

/** As a phone's map takes them. */
export const coordinates = (latitudeDeg: number, longitudeDeg: number): string =>
  `${latitudeDeg.toFixed(6)}, ${longitudeDeg.toFixed(6)}`;

/** Minutes and seconds, such as `1:05`. */
export function clock(lengthS: number): string {
  const seconds = Math.max(0, Math.floor(lengthS));
  return `${Math.floor(seconds / 60)}:${two(seconds % 60)}`;
}

export const count = (value: number): string => value.toLocaleString('en-US');

export const counted = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const score = (value: number): string =>
  // Rounded down, so that a score under the limit never reads as the limit.
  Number.isFinite(value) ? count(Math.floor(value * 10) / 10) : 'infinite';

/** The smallest of 1, 2, 5, 10, 20… that is at least `least`. */
export function roundStep(least: number): number {
  const decade = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((step) => step * decade >= least) ?? 10) * decade;
}

export function date(unixMs: number): string | undefined {
  const when = new Date(unixMs);
  if (Number.isNaN(when.getTime())) return undefined;
  return `${when.toLocaleString('en-GB', { dateStyle: 'long', timeStyle: 'medium', timeZone: 'UTC' })} UTC`;
}
