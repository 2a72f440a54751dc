// Shows one escalation at a time. It stays, with its result, until the operator moves on: another never
// takes its place under a finger.
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Api } from './api.js';
import { Escalation } from './escalation.js';
import type { Watch } from './watch.js';

export function Desk({ api, watch, isOld }: { api: Api; watch: Watch; isOld: boolean }) {
  const [dfid, setDfid] = useState<string>();
  const waiting = [...watch.escalations.values()].filter(({ state }) => state === 'ESCALATED');
  const flow = dfid === undefined ? undefined : watch.escalations.get(dfid);
  const next =
    waiting[waiting.findIndex((each) => each === flow) + 1] ?? waiting.find((each) => each !== flow);
  useLayoutEffect(() => {
    if (!flow && next) setDfid(next.dfid);
  });

  if (!flow) {
    return (
      <section class="panel desk empty" aria-label="Escalation">
        <h2>Nothing to rule on</h2>
        <p class="soft">When an agent asks for more than its contract allows, you decide here.</p>
      </section>
    );
  }
  return (
    <Escalation
      // A flow that escalates a second time is a new question.
      key={`${flow.dfid} ${flow.escalation?.expires_ns ?? 0}`}
      api={api}
      watch={watch}
      flow={flow}
      isOld={isOld}
      othersWaiting={waiting.filter((each) => each !== flow).length}
      onNext={() => {
        setDfid(next?.dfid);
        scrollTo(0, 0);
      }}
    />
  );
}
