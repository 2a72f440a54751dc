import { useRef, useState } from 'preact/hooks';
import type { ApiStatus } from '../../../schema/api.js';
import { Alerts } from './alerts.js';
import { Banner } from './banner.js';
import { Checks } from './checks.js';
import { Desk } from './desk.js';
import { Health } from './health.js';
import { History } from './history.js';
import { Logs } from './logs.js';
import { MapView } from './map/map-view.js';
import { Orders } from './orders.js';
import { Outcomes } from './queue.js';
import { Vehicle } from './vehicle.js';
import type { Watch } from './watch.js';

const TABS = ['Live', 'History', 'Logs'] as const;

export function Console({
  watch,
  status,
  onLogOut,
}: {
  watch: Watch;
  status: ApiStatus;
  onLogOut: () => void;
}) {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Live');
  const [dfid, setDfid] = useState<string>();
  const main = useRef<HTMLElement>(null);
  const { api, agents, staleS } = watch;
  const waiting = watch.escalations.waiting.length;
  const isOld = staleS !== undefined;
  const isVehicleOld = isOld || status.observed?.live !== true;

  function liveLabel(): string {
    if (waiting > 0) return `${waiting} to rule on`;
    return status.health.problems.length > 0 ? '⚠ Live' : 'Live';
  }

  // A tab that is left is only hidden, so that what was typed in it stays.
  return (
    <>
      <header>
        <Banner status={status} agents={agents} staleS={staleS} />
        <nav aria-label="Views">
          {TABS.map((name) => (
            <button
              key={name}
              class={name === 'Live' && waiting > 0 ? 'calling' : ''}
              aria-current={name === tab}
              onClick={() => {
                setTab(name);
                main.current?.scrollTo(0, 0);
              }}
            >
              {name === 'Live' ? liveLabel() : name}
            </button>
          ))}
        </nav>
        <p role="alert" class="unseen">
          {waiting > 0 && `Escalations that wait for your ruling: ${waiting}`}
        </p>
      </header>
      <Orders watch={watch} agents={status.agents} />
      <main ref={main} class={tab === 'Live' ? `live ${dfid === undefined ? '' : 'ruling'}` : ''}>
        <Alerts status={status} isOld={isOld} />
        <div class="panels" hidden={tab !== 'Live'}>
          <Desk watch={watch} status={status} dfid={dfid} onChoose={setDfid} />
          <Vehicle status={status} staleS={staleS} />
          <MapView watch={watch} status={status} asked={dfid} isOld={isVehicleOld} />
          <Outcomes escalations={watch.escalations} shown={dfid} />
          <Checks drift={status.drift} isOld={isVehicleOld} />
          <Health status={status} isOld={isOld} />
        </div>
        <History api={api} agents={agents} isShown={tab === 'History'} />
        {tab === 'Logs' && <Logs api={api} />}
        <p class="operator">
          <span>
            Logged in as <b>{status.operator}</b>
          </span>
          <button onClick={onLogOut}>Log out</button>
        </p>
      </main>
    </>
  );
}
