// What an escalation and the history both show of a flow.
import type { Contract, RegisteredAgent } from '../../../schema/contract.js';
import type { Flow, Point, Reason, Situation } from '../../../schema/flow.js';
import { Plan } from './plan.js';
import { Profile } from './profile.js';
import { reasonWords } from './words.js';

/** Undefined once another version is in force: its limits are not those that the flow met. */
export const contractOf = (flow: Flow, agents: readonly RegisteredAgent[]): Contract | undefined =>
  agents.find(({ agent_id, version }) => agent_id === flow.agent_id && version === flow.contract_version)
    ?.contract;

export function Reasons({ reasons }: { reasons: readonly Reason[] }) {
  return (
    <ul class="reasons">
      {reasons.map(reasonWords).map(({ title, detail }, index) => (
        <li key={index}>
          <b>{title}.</b> {detail}
        </li>
      ))}
    </ul>
  );
}

interface DrawingsProps {
  path: readonly Point[];
  situation: Situation;
  contract: Contract | undefined;
  /** What the path breaks. */
  reasons: readonly Reason[];
  /** What decides which view comes first, if not `reasons`. */
  orderedBy?: readonly Reason[];
}

/** The view that shows the broken limit comes first. */
export function Drawings({ path, situation, contract, reasons, orderedBy = reasons }: DrawingsProps) {
  const profile = <Profile path={path} contract={contract} />;
  const isAboutHeight = orderedBy.some(({ rule }) => rule?.endsWith('_altitude_above_home_m'));
  return (
    <div class="drawings">
      {isAboutHeight && profile}
      <Plan
        situation={situation}
        contracts={contract ? [contract] : []}
        path={path}
        broken={reasons.map(({ rule }) => rule)}
        height={150}
      />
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
        The agent's reasons{' '}
        <span class="soft">
          · {confidence === undefined ? 'no confidence given' : `${Math.round(confidence * 100)}% sure`}
        </span>
      </h3>
      <blockquote dir="auto" tabIndex={0}>
        {[justification, explain].filter(Boolean).join('\n\n') || <i>It gave none.</i>}
      </blockquote>
    </div>
  );
}
