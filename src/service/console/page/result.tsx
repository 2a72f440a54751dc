// What became of the escalation on the desk. A tick is only for the operator's own ruling, carried out.
import { useRef } from 'preact/hooks';
import type { Ruling } from '../../../schema/action.js';
import type { Flow } from '../../../schema/flow.js';
import type { Observed } from '../../../schema/views.js';
import { actionTitle } from '../../../wording/flow-story.js';
import { type Outcome, outcomeOf } from '../../../wording/outcome.js';
import { capitalised } from '../../../wording/words.js';
import { Reasons } from './flow-parts.js';
import { isSeenToMove } from './seen.js';

/** The ruling that this page sent, and what the guard made of it. `unknown`: it did not answer. */
export interface Sent {
  ruling: Ruling['ruling'];
  fate: 'sending' | 'taken' | 'too_late' | 'unknown';
}

const FATES: Record<Outcome, string> = {
  flying: 'it is flying',
  completed: 'it was flown to the end',
  cut_short: 'it was cut short',
  replaced: 'a newer request took its place',
  unmoved: 'it ended before the vehicle moved',
  never_flown: 'it was never flown',
  refused: 'it was refused by the just-in-time check',
  turned_down: 'it will not be flown',
  expired: 'it expired',
  restarted: 'a restart of the guard ended it',
  waiting: 'it waits for a ruling',
  checking: 'it is being checked',
};

export function resultOf(
  flow: Flow,
  sent: Sent | undefined,
  hasMoved: boolean,
): { tone: string; headline: string } {
  const outcome = outcomeOf(flow);
  const isUnseen = outcome === 'flying' && !hasMoved;
  const fate = isUnseen ? 'it is accepted, and not yet seen to move' : FATES[outcome];
  if (sent?.fate === 'too_late') return { tone: 'failed', headline: `✕ Too late: ${fate}` };
  if (!flow.ruling) return { tone: 'failed', headline: `✕ With no ruling, ${fate}` };
  if (sent?.fate !== 'taken')
    return { tone: '', headline: `${sent ? 'It has been ruled on' : 'Another operator ruled'}: ${fate}` };
  if (isUnseen) return { tone: '', headline: capitalised(fate) };
  if (outcome === 'turned_down') return { tone: 'accepted', headline: `✓ Aborted: ${fate}` };
  if (outcome === 'flying' || outcome === 'completed')
    return { tone: 'accepted', headline: `✓ The check passed: ${fate}` };
  return { tone: 'failed', headline: `✕ ${capitalised(fate)}` };
}

interface Props {
  flow: Flow;
  sent: Sent | undefined;
  observed: Observed | null;
}

export function Result({ flow, sent, observed }: Props) {
  const { ruling, reasons, action } = flow;
  const hasMoved = useRef(false);
  hasMoved.current ||= flow.state === 'EXECUTING' && isSeenToMove(observed);
  const { tone, headline } = resultOf(flow, sent, hasMoved.current);
  return (
    <div role="alert" class={`result ${tone}`}>
      <h3>{headline}</h3>
      {ruling && (
        <p>
          {ruling.ruling} by {ruling.operator}
          {ruling.ruling === 'MODIFY' && `: ${actionTitle(action)}`}
          {sent?.fate === 'too_late' && `, before your ${sent.ruling}`}
        </p>
      )}
      {ruling?.ruling !== 'ABORT' && <Reasons reasons={reasons} />}
    </div>
  );
}
