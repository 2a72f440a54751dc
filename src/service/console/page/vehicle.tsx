import { useState } from 'preact/hooks';
import { Panel } from './panel.js';
import { groundSpeedMps } from './places.js';
import { Plan } from './plan.js';
import type { Watch } from './watch.js';
import { figure } from './words.js';

export function Vehicle({ watch, isOld }: { watch: Watch; isOld: boolean }) {
  const [isClose, setClose] = useState(false);
  const { status, agents, track } = watch;
  const { vehicle } = status;
  const vitals = {
    Height: figure(vehicle.altitude_above_home_m, 'm'),
    Speed: figure(groundSpeedMps(status), 'm/s'),
    Battery: figure(vehicle.battery_percent, '%', 0),
    Mode: vehicle.mode ?? 'unknown',
  };
  return (
    <Panel title="Vehicle" class="vehicle" isOld={isOld}>
      <dl class="vitals">
        {Object.entries(vitals).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div class="zoomable">
        <Plan
          situation={status}
          contracts={agents.map(({ contract }) => contract)}
          track={track}
          path={status.open_flows.find(({ state }) => state === 'EXECUTING')?.path ?? []}
          height={270}
          showsWholeFence={!isClose}
        />
        <button onClick={() => setClose(!isClose)}>{isClose ? 'Zoom out' : 'Zoom in'}</button>
      </div>
    </Panel>
  );
}
