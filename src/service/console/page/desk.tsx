// Shows one escalation at a time, the most urgent first. It stays, with its result, until the operator moves
// on: another never takes its place under a finger.
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ApiStatus } from '../../../schema/api.js';
import type { Flow } from '../../../schema/flow.js';
import { Escalation } from './escalation.js';
import { deadlineNs } from './escalations.js';
import { Queue } from './queue.js';
import type { Watch } from './watch.js';

const LAPSE_SHOWN_NS = 20e9;

interface Props {
  watch: Watch;
  status: ApiStatus;
  dfid: string | undefined;
  onChoose: (dfid: string | undefined) => void;
}

export function Desk({ watch, status, dfid, onChoose }: Props) {
  const desk = useRef<HTMLDivElement>(null);
  const flow = dfid === undefined ? undefined : watch.escalations.get(dfid);
  const others = watch.escalations.waiting.filter((each) => each !== flow);
  const next = others[0]?.dfid;
  useLayoutEffect(() => {
    if (!flow && dfid !== next) onChoose(next);
  });
  useLayoutEffect(() => desk.current?.closest('main.live')?.scrollTo(0, 0), [flow?.dfid]);

  if (!flow) {
    return (
      <section class="panel desk empty" aria-label="Escalation">
        <h2>Nothing to rule on</h2>
        <p class="soft">When an agent asks for more than its contract allows, you decide here.</p>
      </section>
    );
  }
  const lapsed = watch.escalations.settled.filter((each) => {
    const hasFailed = each.state === 'ABORTED' || each.state === 'REJECTED';
    return hasFailed && each !== flow && Math.abs(status.stamp_ns - each.changed_ns) < LAPSE_SHOWN_NS;
  });
  const leftS = (each: Flow) => (deadlineNs(each) - status.stamp_ns) / 1e9 - (watch.staleS ?? 0);
  return (
    <div ref={desk} class="desks">
      <Queue flows={others} lapsed={lapsed} leftS={leftS} shown={flow} onOpen={onChoose} />
      <Escalation
        // A flow that escalates a second time is a new question.
        key={`${flow.dfid} ${deadlineNs(flow)}`}
        watch={watch}
        status={status}
        flow={flow}
        leftS={leftS(flow)}
        othersWaiting={others.length}
        onNext={() => onChoose(next)}
      />
    </div>
  );
}
