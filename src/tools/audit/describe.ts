// The report as a person reads it.
import { HUGGING_FROM, type Measure } from './measures.js';
import type { AgentAudit, AuditReport } from './report.js';
import { MIN_FLIGHTS } from './trend.js';

const MAX_LISTED_PROBLEMS = 50;

const percent = (share: number | null) => (share === null ? '-' : `${(share * 100).toFixed(1)}%`);
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const listed = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(', ');

function section(title: string, lines: readonly string[]): string[] {
  return lines.filter(Boolean).map((line, index) => `  ${(index === 0 ? title : '').padEnd(12)}${line}`);
}

function describeDrift({ drift }: AgentAudit): string[] {
  const trends = Object.entries(drift.trends) as [Measure, (typeof drift.trends)[Measure]][];
  const lines = trends.flatMap(([measure, trend]) => {
    if (!trend?.flagged) return [];
    const change = `${trend.z > 0 ? 'rose' : 'fell'} from ${percent(trend.early)} to ${percent(trend.late)}`;
    return `FLAGGED: ${measure.replace('_', ' ')} ${change} (z = ${trend.z.toFixed(1)})`;
  });
  const isJudged = trends.some(([, trend]) => trend);
  if (!drift.flagged) lines.push(isJudged ? 'none found' : `not judged: it takes ${MIN_FLIGHTS} flights`);
  if (drift.flights_left_out > 0)
    lines.push(`${counted(drift.flights_left_out, 'flight')} left out: no GPS time`);
  return lines;
}

function describeAgent(agent: AgentAudit): string[] {
  const extent = `${counted(agent.flows, 'flow')} in ${counted(agent.flights, 'flight')}`;
  const limits = Object.entries(agent.limits).map(
    ([name, { flows, mean_usage: mean, hugging, over }]) =>
      `${name}: ${percent(mean)} used on average; hugged by ${hugging} and broken by ${over} of ${flows}`,
  );
  const bands = agent.confidence.bands.map(
    ({ flows, mean_confidence: said, success_rate: done }) =>
      `said ${percent(said)}, succeeded in ${percent(done)} of ${counted(flows, 'flow')}`,
  );
  return [
    '',
    `${agent.agent_id} ${agent.contract_version}: ${extent} of ${counted(agent.vehicles, 'vehicle')}`,
    ...section('Rejected', [percent(agent.rejection_rate)]),
    ...section('Escalated', [percent(agent.escalation_rate)]),
    ...section('Overridden', [
      agent.escalations > 0
        ? `${percent(agent.override_rate)} of ${counted(agent.escalations, 'escalation')}`
        : '',
    ]),
    ...section('Reasons', [listed(agent.reasons)]),
    ...section('Hugging', [
      `${percent(agent.hugging_rate)} use ${HUGGING_FROM * 100} to 100% of a limit`,
      ...limits,
    ]),
    ...section('Confidence', bands),
    ...section('Drift', describeDrift(agent)),
  ];
}

const ORDER_STATE_WORDS = {
  confirmed: 'confirmed',
  refused: 'refused',
  not_confirmed: 'not confirmed (may have acted)',
  pending: 'pending where the record ends',
} as const;

function describeOrders({ orders }: AuditReport): string[] {
  const lines = Object.entries(orders).flatMap(([command, counts]) => {
    const states = (Object.keys(ORDER_STATE_WORDS) as (keyof typeof counts)[]).filter(
      (each) => counts[each] > 0,
    );
    return section(command, [states.map((each) => `${counts[each]} ${ORDER_STATE_WORDS[each]}`).join(', ')]);
  });
  return lines.length > 0 ? ['', 'Orders', ...lines] : [];
}

/** With no final newline. */
export function describeAudit(report: AuditReport): string {
  const { records, vehicles, flights, cycles, flows, agents, problems } = report;
  const drifting = agents.filter(({ drift }) => drift.flagged);
  const counts = [counted(flights, 'flight'), counted(cycles, 'cycle'), counted(flows, 'flow')];
  const lines = [
    `Audited ${counted(records, 'record')} of ${counted(vehicles, 'vehicle')}: ${counts.join(', ')}`,
  ];
  if (agents.length === 0) lines.push('No agent flew under a contract.');
  for (const agent of drifting)
    lines.push(`Drift is flagged for ${agent.agent_id} ${agent.contract_version}.`);
  lines.push(...agents.flatMap(describeAgent), ...describeOrders(report));
  if (problems.length > 0) lines.push('', 'Files');
  for (const { file, kind, message } of problems.slice(0, MAX_LISTED_PROBLEMS)) {
    lines.push(`  ${file}: ${kind.replace('_', ' ')}: ${message}`);
  }
  if (problems.length > MAX_LISTED_PROBLEMS)
    lines.push(`  and ${problems.length - MAX_LISTED_PROBLEMS} more; see --json`);
  // A file's name, or text in a file, may hold an escape code.
  return lines.map((line) => line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD')).join('\n');
}
