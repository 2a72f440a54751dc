// What a search of the flows reads: their codes, and every word that the console shows of them.
import type { ApiFlow } from '../../schema/api.js';
import { actionTitle, confidenceWords, storyOf } from '../../wording/flow-story.js';
import { OUTCOME_WORDS, outcomeOf } from '../../wording/outcome.js';

/** Begins the words of each flow. Raise it when the wording changes, and stored flows are worded again. */
export const WORDING = '\u0002';

/** Without case or accents, and without the control characters that SQLite would take for the end. */
export function folded(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[\p{C}\s]+/gu, ' ')
    .toLowerCase();
}

export function wordsOf(flow: ApiFlow): string {
  const { dfid, agent_id, contract_version, state, source, action, reasons, escalation, proposal } = flow;
  const findings = [...reasons, ...(escalation?.reasons ?? [])].flatMap(({ code, message }) => [
    code,
    message,
  ]);
  const words = [
    ...[dfid, agent_id, contract_version, state, source, action?.type, ...findings],
    ...[actionTitle(action), OUTCOME_WORDS[outcomeOf(flow)]],
    ...storyOf(flow).flatMap(({ title, detail }) => [title, detail]),
    ...(proposal ? [proposal.justification, proposal.explain, confidenceWords(proposal.confidence)] : []),
  ];
  return WORDING + folded(words.join(' '));
}
