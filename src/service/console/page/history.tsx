// The ledger's flows. The list changes only when asked to, so a row stays where it is.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ApiFlow, FlowPage } from '../../../schema/api.js';
import type { RegisteredAgent } from '../../../schema/contract.js';
import { actionTitle, storyOf } from '../../../wording/flow-story.js';
import { type Api, messageOf } from './api.js';
import { dateWords } from './date.js';
import { AgentsWords, contractOf, Drawings, Lines, OutcomeTag } from './flow-parts.js';

const MAX_SEARCH_LENGTH = 200;

function Story({ flow, agents }: { flow: ApiFlow; agents: readonly RegisteredAgent[] }) {
  const { proposal, escalation, ruling, reasons } = flow;
  return (
    <div class="story">
      <Lines lines={storyOf(flow)} />
      <AgentsWords proposal={proposal} />
      <Drawings
        path={flow.path}
        situation={flow.frozen_context}
        contract={contractOf(flow, agents)}
        reasons={ruling?.ruling === 'MODIFY' ? reasons : (escalation?.reasons ?? reasons)}
      />
    </div>
  );
}

function Entry({ flow, agents }: { flow: ApiFlow; agents: readonly RegisteredAgent[] }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{actionTitle(flow.action)}</b> <OutcomeTag flow={flow} />
        <small>
          {flow.agent_id} {flow.contract_version} · {dateWords(flow.opened_at)} · {flow.dfid}
        </small>
      </summary>
      {isOpen && <Story flow={flow} agents={agents} />}
    </details>
  );
}

export function History({
  api,
  agents,
  isShown,
}: {
  api: Api;
  agents: readonly RegisteredAgent[];
  isShown: boolean;
}) {
  const [typed, setTyped] = useState('');
  const [found, setFound] = useState<FlowPage & { search: string }>();
  const [problem, setProblem] = useState('');
  const requests = useRef(0);

  async function load(search: string, earlier?: FlowPage): Promise<void> {
    const request = ++requests.current;
    try {
      const query = { ...(search && { search }), ...(earlier && { before: String(earlier.next) }) };
      const { flows, next } = await api.call('flows', { query });
      if (request !== requests.current) return;
      setFound({ search, flows: [...(earlier?.flows ?? []), ...flows], next });
      setProblem('');
    } catch (error) {
      if (request === requests.current) setProblem(messageOf(error));
    }
  }

  useEffect(() => {
    if (isShown) void load(typed.trim());
  }, [isShown]);

  return (
    <section class="panel list" aria-label="History" hidden={!isShown}>
      <form
        role="search"
        onSubmit={(event) => {
          event.preventDefault();
          void load(typed.trim());
        }}
      >
        <label>
          Any words that a flow shows
          <input
            type="search"
            autocapitalize="off"
            maxLength={MAX_SEARCH_LENGTH}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <button class="solid">Search</button>
      </form>
      <p role="alert" class="problem">
        {problem}
      </p>
      <p role="status">{found?.flows.length === 0 && (found.search ? 'No flow matches.' : 'No flow yet.')}</p>
      {found?.flows.map((flow) => (
        <Entry key={flow.dfid} flow={flow} agents={agents} />
      ))}
      {found && found.next !== null && (
        <button onClick={() => void load(found.search, found)}>Show older</button>
      )}
    </section>
  );
}
