// A flow as History tells it. The ledger indexes these same words, so that a search finds what is shown.
import type { Action } from '../schema/action.js';
import type { Flow, Reason, Receipt } from '../schema/flow.js';
import { figure } from './figures.js';
import { actionWords, cameraWords, requestOf } from './flow-words.js';
import { percent, reasonWords } from './reason-words.js';
import { capitalised } from './words.js';

export interface StoryLine {
  kind: 'question' | 'reason' | 'ruling' | 'fact';
  title: string;
  detail: string;
}

/** A flow of raw MAVLink has no action. */
export const actionTitle = (action: Action | null): string =>
  action ? capitalised(actionWords(action)) : 'Its own MAVLink commands';

export const confidenceWords = (confidence: number | undefined): string =>
  confidence === undefined ? 'no confidence given' : `${percent(confidence)} sure`;

const line = (kind: StoryLine['kind'], title: string, detail = ''): StoryLine => ({ kind, title, detail });

export const reasonLines = (reasons: readonly Reason[]): StoryLine[] =>
  reasons.map(reasonWords).map(({ title, detail }) => line('reason', `${title}.`, detail));

const question = (action: Action | null, reasons: readonly Reason[]) => [
  line('question', `It asked for a ruling: ${actionTitle(action)}`),
  ...reasonLines(reasons),
];

function receiptWords({ duration_s: lengthS, max_speed_mps: speedMps, miss_m: missM }: Receipt): string {
  const miss = missM === null ? '' : `, and ended ${figure(missM, 'm')} from its target`;
  return `By telemetry it ran for ${figure(lengthS, 's')}, at up to ${figure(speedMps, 'm/s')}${miss}.`;
}

export function storyOf(flow: Flow): StoryLine[] {
  const { state, source, proposal, action, rulings, escalation, ruling, reasons, receipt } = flow;
  const [proposed, first] = [proposal?.action ?? action, rulings[0]?.about ?? action].map(actionTitle);
  // An older ledger kept only the last ruling, so a MODIFY before it shows only as this difference.
  const lines =
    proposed === first ? [] : [line('fact', 'The agent proposed:', `${proposed}. An operator changed that.`)];
  if (!proposal) lines.push(line('fact', '', `${flow.agent_id} ${requestOf({ source, action, proposal })}.`));
  for (const { about, reasons: why, ruling: given, operator, note, modified } of rulings) {
    lines.push(...question(about, why), line('ruling', `${given} by ${operator}.`, note ?? ''));
    if (modified) lines.push(line('fact', 'Changed to:', actionTitle(modified)));
  }
  if (escalation && !ruling) lines.push(...question(action, escalation.reasons));
  if (state !== 'ESCALATED' && ruling?.ruling !== 'ABORT') lines.push(...reasonLines(reasons));
  // While it executes again, the receipt is that of an earlier try.
  if (receipt && state !== 'EXECUTING')
    lines.push(line('fact', '', `${receiptWords(receipt)} ${cameraWords(receipt)}`.trim()));
  return lines;
}
