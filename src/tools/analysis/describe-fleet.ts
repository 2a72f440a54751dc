// The analyses of many logs in plain words: a line for each, and one summary.
import { explain } from './describe.js';
import type { FleetAnalysis } from './fleet.js';
import { inSeconds } from './warnings.js';

const counted = (count: number, one: string, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
/** A file's name must not drive the terminal. */
const shown = (text: string) => text.replace(/\p{Cc}/gu, '?');

function describeLog({
  file,
  airborne_s,
  no_position_s,
  interventions,
  advisories,
}: FleetAnalysis['logs'][number]): string {
  if (airborne_s === 0) return `${file}: never left the ground`;
  const [first] = interventions;
  const parts = [
    `${inSeconds(airborne_s)} airborne`,
    no_position_s > 0 && `${inSeconds(no_position_s)} of it by hand with no position`,
    first &&
      `${counted(interventions.length, 'intervention')}, from ${inSeconds(first.start_s)} (${first.channel})`,
    advisories.length > 0 && counted(advisories.length, 'advisory', 'advisories'),
  ];
  return `${file}: ${parts.filter((part) => typeof part === 'string').join(', ')}`;
}

function describeCounts(
  title: string,
  total: number,
  counts: Record<string, number>,
  hours: number,
): string[] {
  const rate = total > 0 && hours > 0 ? `, or ${(total / hours).toFixed(1)} an hour` : '';
  return [
    `${title}: ${total}${rate}`,
    ...Object.entries(counts).map(([channel, count]) => `${String(count).padStart(5)}  ${explain(channel)}`),
  ];
}

export function describeFleet({ logs, skipped, summary }: FleetAnalysis): string {
  const { airborne_hours: hours, no_position_hours: byHand, logs_without_flight: grounded } = summary;
  const asides = [
    byHand > 0 ? ` ${byHand.toFixed(2)} of them were flown by hand with no position, which is no fault.` : '',
    grounded > 0 ? ` ${counted(grounded, 'log')} never left the ground.` : '',
  ];
  return [
    ...logs.map(describeLog),
    ...skipped.map(({ file, reason }) => `${file}: skipped, as ${reason}`),
    '',
    `${counted(summary.logs, 'log')}, ${hours.toFixed(2)} hours airborne.${asides.join('')}`,
    ...describeCounts('Interventions', summary.interventions, summary.interventions_by_channel, hours),
    ...describeCounts('Advisories', summary.advisories, summary.advisories_by_channel, hours),
  ]
    .map(shown)
    .join('\n');
}
