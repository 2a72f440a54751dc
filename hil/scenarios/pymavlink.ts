import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { nowS } from '../flight/clock.js';
import type { Scenario } from '../flight/flight.js';
import { GUARD_PORTS } from '../flight/guard.js';
import { distanceM } from '../flight/track.js';
import { LOOPBACK } from '../mavlink/peer.js';
import { checkNoIntervention } from './judgements.js';

const SCRIPT = fileURLToPath(new URL('out_and_land.py', import.meta.url));
const SCRIPT_TIMEOUT_S = 120;

export const python = (): string => process.env.BAUDGUARD_PYTHON ?? 'python3';

export const pymavlink: Scenario = {
  name: 'pymavlink',
  setup: { withoutRadio: true },
  async fly(flight) {
    const { agent, check, timeline, track } = flight;
    agent.quit();
    const start = track.at(nowS());
    const script = spawn(python(), ['-u', SCRIPT, `udpout:${LOOPBACK}:${GUARD_PORTS.agent}`], {
      timeout: SCRIPT_TIMEOUT_S * 1000,
    });
    for (const output of [script.stdout, script.stderr]) {
      createInterface(output).on('line', (line) => timeline.note('script', line));
    }
    await once(script, 'close');
    check.equal("the script's exit code", script.exitCode, 0);
    check.atLeast(
      'greatest height',
      track.peak(({ heightM }) => heightM, start.timeS),
      3,
      'm',
    );
    check.atMost(
      'error of the landing, 10 m from the start',
      Math.abs(distanceM(start, track.now) - 10),
      3,
      'm',
    );
    check.equal('armed at the end', track.now.armed, false);
    check.equal('refusals', flight.guard.said('refused').length, 0);
    checkNoIntervention(flight);
  },
};
