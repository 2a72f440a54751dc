// What an escalation and the history both show of a flow.
import { useMemo } from 'preact/hooks';
import type { Contract, RegisteredAgent } from '../../../schema/contract.js';
import type { Flow, Point, Reason, Situation } from '../../../schema/flow.js';
import type { Site } from '../../../schema/site.js';
import { confidenceWords, reasonLines, type StoryLine } from '../../../wording/flow-story.js';
import { OUTCOME_WORDS, outcomeOf } from '../../../wording/outcome.js';
import { Plan } from './plan.js';
import { Profile } from './profile.js';

/** Undefined once another version is in force: its limits are not those that the flow met. */
export const contractOf = (flow: Flow, agents: readonly RegisteredAgent[]): Contract | undefined =>
  agents.find(({ agent_id, version }) => agent_id === flow.agent_id && version === flow.contract_version)
    ?.contract;

export function Lines({ lines }: { lines: readonly StoryLine[] }) {
  return (
    <ul class="lines">
      {lines.map(({ kind, title, detail }, index) => (
        <li key={index} class={kind}>
          <b>{title}</b> <bdi>{detail}</bdi>
        </li>
      ))}
    </ul>
  );
}

export const Reasons = ({ reasons }: { reasons: readonly Reason[] }) => (
  <Lines lines={reasonLines(reasons)} />
);

export function OutcomeTag({ flow }: { flow: Flow }) {
  const outcome = outcomeOf(flow);
  return <span class={`tag ${outcome}`}>{OUTCOME_WORDS[outcome]}</span>;
}

interface DrawingsProps {
  path: readonly Point[];
  situation: Pick<Situation, 'vehicle' | 'home'>;
  contract: Contract | undefined;
  site?: Site;
  /** What the path breaks. */
  reasons: readonly Reason[];
  /** What decides which view comes first, if not `reasons`. */
  orderedBy?: readonly Reason[];
}

/** The view that shows the broken limit comes first. */
export function Drawings({ path, situation, contract, site, reasons, orderedBy = reasons }: DrawingsProps) {
  const areas = useMemo(() => [contract ?? [], site ?? []].flat(), [contract, site]);
  if (path.length < 2) return null;
  const profile = <Profile path={path} contract={contract} />;
  const isAboutHeight = orderedBy.some(({ rule }) => rule?.endsWith('_altitude_above_home_m'));
  return (
    <div class="drawings">
      {isAboutHeight && profile}
      <Plan situation={situation} areas={areas} path={path} broken={reasons.map(({ rule }) => rule)} />
      {!isAboutHeight && profile}
    </div>
  );
}

/** Set apart as a quotation, so that it cannot pass for the guard's words. */
export function AgentsWords({ proposal }: Pick<Flow, 'proposal'>) {
  if (!proposal) return null;
  const { justification, explain, confidence } = proposal;
  return (
    <div>
      <h3>
        The agent's reasons <span class="soft">· {confidenceWords(confidence)}</span>
      </h3>
      <blockquote dir="auto" tabIndex={0}>
        {[justification, explain].filter(Boolean).join('\n\n') || <i>It gave none.</i>}
      </blockquote>
    </div>
  );
}
