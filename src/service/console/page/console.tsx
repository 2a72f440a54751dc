import { useEffect, useReducer, useState } from 'preact/hooks';
import { Advisories } from './advisories.js';
import type { Api } from './api.js';
import { autopilotSilenceS, Banner } from './banner.js';
import { Checks } from './checks.js';
import { Desk } from './desk.js';
import { Health } from './health.js';
import { History } from './history.js';
import { Logs } from './logs.js';
import { Orders } from './orders.js';
import { Vehicle } from './vehicle.js';
import type { Watch } from './watch.js';

const TABS = ['Live', 'History', 'Logs'] as const;

export function Console({ api, watch, onLogOut }: { api: Api; watch: Watch; onLogOut: () => void }) {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Live');
  const [, redraw] = useReducer((count: number, step: 1) => count + step, 0);
  useEffect(() => {
    watch.onChange = () => redraw(1);
  }, [watch]);

  const { status, staleS } = watch;
  const waiting = status.open_flows.filter(({ state }) => state === 'ESCALATED').length;
  const isOld = staleS !== undefined;
  const isVehicleOld = isOld || autopilotSilenceS(status) !== undefined;
  const { problems } = status.health;

  function liveLabel(): string {
    if (waiting > 0) return `${waiting} to rule on`;
    return problems.length > 0 ? '⚠ Live' : 'Live';
  }

  // A tab that is left is only hidden, so that what was typed in it stays.
  return (
    <>
      <header>
        <Banner status={status} staleS={staleS} />
        <nav aria-label="Views">
          {TABS.map((name) => (
            <button
              key={name}
              class={name === 'Live' && waiting > 0 ? 'calling' : ''}
              aria-current={name === tab}
              onClick={() => {
                setTab(name);
                scrollTo(0, 0);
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
      <Orders api={api} agents={status.agents} />
      <main>
        <Advisories advisories={status.advisories} />
        <div class="live" hidden={tab !== 'Live'}>
          <Desk api={api} watch={watch} isOld={isOld} />
          <Vehicle watch={watch} isOld={isVehicleOld} />
          <Health status={status} isOld={isOld} />
          <Checks drift={status.drift} isOld={isVehicleOld} />
        </div>
        <History api={api} agents={watch.agents} isShown={tab === 'History'} />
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
