// The status and the health, in Prometheus's text format. Names and labels are public: add, never rename.
import type { LinkHealth } from '../../schema/health.js';
import type { StatusAndHealth } from './protocol.js';

export const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

/** What is not known is left out, so that no graph shows an old value as the present one. */
type Value = number | boolean | null | undefined;
type Series = [labels: Record<string, string>, value: Value];

const escaped = (text: string) => text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');

/** By Prometheus's convention, a name that ends in `_total` is a counter. */
function metric(name: string, help: string, values: Value | Series[]): string[] {
  const series: Series[] = Array.isArray(values) ? values : [[{}, values]];
  const samples = series.flatMap(([labels, value]) => {
    if (value === null || value === undefined) return [];
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
    return `baudguard_${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${Number(value)}`;
  });
  const type = name.endsWith('_total') ? 'counter' : 'gauge';
  return [`# HELP baudguard_${name} ${help}`, `# TYPE baudguard_${name} ${type}`, ...samples];
}

const present = (label: string, values: readonly string[]): Series[] =>
  [...new Set(values)].map((value) => [{ [label]: value }, 1]);

const scaled = (value: number | null | undefined, factor: number) =>
  typeof value === 'number' ? Number((value * factor).toPrecision(12)) : undefined;

function guardMetrics({
  health,
  guard,
  latch,
  killed,
  open_flows: flows,
  drift,
  ...status
}: StatusAndHealth) {
  const inState = (state: string): Series => [
    { state },
    flows.filter((flow) => flow.state.toLowerCase() === state).length,
  ];
  return [
    metric('ok', 'The guard has no problem.', health.ok),
    metric(
      'problem',
      'Each problem that stands.',
      present(
        'code',
        health.problems.map(({ code }) => code),
      ),
    ),
    metric('uptime_seconds', 'Since the guard started.', health.uptime_s),
    metric('monitor', 'The guard only monitors.', health.monitor),
    metric('decision', "The last cycle's decision.", present('decision', [guard.decision])),
    metric('holder', 'Who has the vehicle.', present('holder', [guard.holder])),
    metric('latched', 'Agents are barred until a human acts.', latch !== null || killed),
    metric('interruptions_total', 'Times that the decision has left proceed.', guard.interruptions),
    metric(
      'advisory',
      'Each advisory that stands.',
      present(
        'channel',
        status.advisories.map(({ channel }) => channel),
      ),
    ),
    metric(
      'check_score',
      "Each check's latest score, in sigmas.",
      Object.entries(drift.scores).map(([channel, score]) => [{ channel }, score]),
    ),
    metric(
      'open_flows',
      'Flows that wait for a ruling, or are flown.',
      ['escalated', 'executing'].map(inState),
    ),
    metric(
      'suspended_agents',
      'Agents that are suspended.',
      status.agents.filter(({ suspension }) => suspension !== null).length,
    ),
  ];
}

function vehicleMetrics({ observed, trespasses, battery, health }: StatusAndHealth, isOperator: boolean) {
  const vehicle = observed?.live ? observed.vehicle : undefined;
  // A contract may keep the battery from its agent, which can ask without a token.
  const shown = isOperator ? vehicle : undefined;
  return [
    metric('vehicle_heard', 'Telemetry is live.', observed?.live ?? false),
    metric('vehicle_hears_guard', 'The autopilot answers the guard.', observed?.hears_guard),
    metric('vehicle_armed', 'By live telemetry.', vehicle?.armed),
    metric('vehicle_airborne', 'By live telemetry.', vehicle?.airborne),
    metric('vehicle_battery_ratio', 'What is left, from 0 to 1.', scaled(shown?.battery_percent, 0.01)),
    metric(
      'way_home_battery_ratio',
      'What the way home needs.',
      shown && scaled(battery.needed_percent, 0.01),
    ),
    metric('vehicle_trespasses', 'Zones that it is in, and fences that it is outside.', trespasses.length),
    metric(
      'telemetry_delay_seconds',
      "By the autopilot's clock.",
      vehicle && health.guard?.telemetry_delay_s,
    ),
  ];
}

function runtimeMetrics({ health: { cycle, links, recorder } }: StatusAndHealth) {
  const ofLinks = (read: (link: LinkHealth) => Value): Series[] =>
    links.map((link) => [{ link: link.id, role: link.role }, read(link)]);
  return [
    metric('cycles_total', 'Cycles run.', cycle.total),
    metric('cycles_missed_total', 'Whole periods in which no cycle ran.', cycle.missed),
    metric('cycles_late_total', 'Cycles that ran over a fifth of a period late.', cycle.late),
    metric('cycle_worst_lateness_seconds', 'Since the guard started.', cycle.worst_lateness_ms / 1e3),
    metric('kernel_faults_total', 'Internal errors.', cycle.kernel_faults),
    metric(
      'link_receiving',
      'Frames are coming.',
      ofLinks(({ state }) => state === 'receiving'),
    ),
    metric(
      'link_last_heard_seconds',
      'Since its last whole frame.',
      ofLinks((link) => link.last_heard_s),
    ),
    metric(
      'link_frames_total',
      'Frames received.',
      ofLinks((link) => link.frames),
    ),
    metric(
      'link_bytes_total',
      'Bytes received.',
      ofLinks((link) => link.bytes),
    ),
    metric(
      'link_garbage_bytes_total',
      'Bytes that were no frame.',
      ofLinks((link) => link.garbage_bytes),
    ),
    metric(
      'link_ignored_frames_total',
      "A second sender's, or a flood's.",
      ofLinks((link) => link.ignored_frames),
    ),
    metric(
      'link_dropped_frames_total',
      'Frames not sent in time.',
      ofLinks((link) => link.dropped_frames),
    ),
    metric('recording', 'The record is being written.', recorder.state === 'recording'),
    metric('record_queued_records', 'Waiting for the disk.', recorder.queued_records),
    metric('record_lost_records_total', 'Records that never reached the disk.', recorder.records_lost),
    metric('record_gaps_total', 'Holes in the record.', recorder.gaps),
    metric('record_free_bytes', "On the record's disk.", scaled(recorder.free_mb, 1e6)),
  ];
}

export function metricsOf(status: StatusAndHealth, isOperator: boolean): string {
  return `${[guardMetrics, vehicleMetrics, runtimeMetrics].flatMap((part) => part(status, isOperator).flat()).join('\n')}\n`;
}
