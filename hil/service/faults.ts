// What befalls a computer on a vehicle. Each time the guard must come back by itself, with its latch.
import { z } from 'zod';
import type { Checks } from '../flight/checks.js';
import { nowS, sleep, until } from '../flight/clock.js';
import { order, untilHealth } from './api.js';
import { eventually } from './eventually.js';
import { childPid, fly, type Pi, STATE_DIR, unitProperty, untilLanded, USER } from './pi.js';
import type { Stages } from './stages.js';

const RETURN_TIMEOUT_S = 60;
/** The agent asks for its mode once a second. */
const WATCH_S = 3;
/** Root takes the blocks that are reserved for it, too. */
const FILL = `
fallocate -l $(df --output=avail -B1 / | tail -1) /filler || true
cat /dev/zero >>/filler || true
sync --file-system /
cat /dev/zero >>/filler || true`;

const recordReport = z.object({
  verdict: z.string(),
  complete: z.boolean(),
  seal: z.object({ confirmed: z.boolean(), closed: z.boolean() }),
});

const untilStill = ({ vehicle }: Pi) =>
  until('the vehicle to stop', 10, () => !vehicle.isSteerable && vehicle.speedMps < 0.5);

/** An operator's order latches the guard. Resolves once the vehicle is still. */
async function latch(pi: Pi, command: 'stop' | 'land' = 'stop'): Promise<void> {
  await order(pi.token, { command });
  await untilHealth('the latch', 5, (health) => Boolean(health.guard?.latch));
  await untilStill(pi);
}

/** The page's own way out of a latch. That the agent then flies shows that only the latch had kept it out. */
async function resume(pi: Pi): Promise<void> {
  await pi.container.run(pi.page.resume, USER);
  await fly(pi);
}

/**
 * Strikes a latched guard. `fault` resolves once that is down. Setpoints may pass a latch while PX4 ignores them,
 * since a pilot can't choose Offboard without, so what counts is the vehicle's mode.
 */
async function strike(pi: Pi, check: Checks, fault: () => Promise<unknown>): Promise<void> {
  const { vehicle } = pi;
  const cause =
    (await untilHealth('the latch', 5, ({ guard }) => Boolean(guard?.latch))).guard?.latch ?? null;
  const [commands, startS, wasArmed] = [vehicle.passed.commands, nowS(), vehicle.simulator.armed];
  await fault();
  await sleep(0.2);
  const downS = nowS();
  await until('the guard to come back', RETURN_TIMEOUT_S, () => vehicle.relayedS > downS);
  check.report('from the fault to relaying again', nowS() - startS, 's');
  await untilHealth('the API', RETURN_TIMEOUT_S, ({ guard }) => typeof guard?.mode === 'string');
  check.report('and to an API that knows the vehicle', nowS() - startS, 's');
  await sleep(WATCH_S);
  const { guard, problems } = await untilHealth('the API', 5, () => true);
  check.equal('the latch', guard?.latch ?? null, cause);
  check.equal("the agent's requests to fly that passed", vehicle.passed.commands - commands, 0);
  // PX4 goes back to its last mode by itself when it disarms.
  if (wasArmed) check.equal('the vehicle was in Offboard', vehicle.steerableS > startS, false);
  check.equal('armed', vehicle.simulator.armed, wasArmed);
  check.report('problems', problems.map(({ code }) => code).join(', ') || 'none');
  check.equal('the unit', await unitProperty(pi, 'ActiveState'), 'active');
}

const signal = ({ container }: Pi, name: string) =>
  container.run(`kill -${name} $(systemctl show --value --property MainPID baudguard)`);

async function fillDisk({ container }: Pi): Promise<void> {
  await container.run(FILL);
  await untilHealth('the record to fail', 60, ({ recorder }) => recorder.state === 'failing');
}

async function freeDisk({ container }: Pi, check: Checks): Promise<void> {
  await container.run('rm /filler');
  const freedS = nowS();
  await untilHealth('a healthy guard', 30, ({ ok }) => ok);
  check.report('from free space to a healthy guard', nowS() - freedS, 's');
}

async function checkWhole({ container }: Pi, check: Checks, path: string): Promise<void> {
  const { stdout } = await container.attempt(
    `baudguard verify --json --public-key ${STATE_DIR}/seal.pub ${path}`,
  );
  const { verdict, complete, seal } = recordReport.parse(JSON.parse(stdout));
  check.equal("the last run's record", verdict, 'holds');
  check.equal(
    "it is whole, closed, and sealed by the vehicle's key",
    complete && seal.closed && seal.confirmed,
    true,
  );
  check.equal(
    'its replay',
    (await container.attempt(`baudguard replay ${path} | head -1`)).stdout,
    'Replay: SAME',
  );
}

const recordPath = async () => (await untilHealth('the API', 5, () => true)).recorder.path;

async function reboot({ container }: Pi): Promise<void> {
  await container.shutDown();
  await container.powerOn();
}

/** Kills the API's process, and gives the order until it is accepted. */
async function orderAfterChildDies(pi: Pi, check: Checks, command: 'stop' | 'kill'): Promise<void> {
  const guard = await unitProperty(pi, 'MainPID');
  await pi.container.run(`kill -KILL ${await childPid(pi)}`);
  const killedS = nowS();
  await eventually(
    `the ${command}`,
    RETURN_TIMEOUT_S,
    () => order(pi.token, { command }),
    ({ accepted }) => accepted,
  );
  check.atMost(`from the API's death to an accepted ${command}`, nowS() - killedS, 3, 's');
  check.equal('the same guard runs on', await unitProperty(pi, 'MainPID'), guard);
}

/** Each begins and ends with the agent flying, but for the last. */
export const FAULTS: Stages<Pi> = {
  async 'kill -9 in flight'(pi, check) {
    await latch(pi);
    await strike(pi, check, () => signal(pi, 'KILL'));
    await resume(pi);
  },

  async 'hang in flight'(pi, check) {
    await latch(pi);
    await strike(pi, check, () => signal(pi, 'STOP'));
    const journal = await pi.container.run('journalctl --unit baudguard --output cat');
    check.equal('watchdog timeouts so far', journal.match(/Watchdog timeout/g)?.length ?? 0, 1);
    await resume(pi);
  },

  async "the API's process dies in flight, then Stop"(pi, check) {
    await orderAfterChildDies(pi, check, 'stop');
    await untilStill(pi);
    await resume(pi);
  },

  async 'systemctl stop in flight, and start'(pi, check) {
    const { container } = pi;
    const [path, invocation] = [await recordPath(), await unitProperty(pi, 'InvocationID')];
    await latch(pi);
    await strike(pi, check, async () => {
      const startS = nowS();
      await container.run('systemctl stop baudguard');
      check.atMost('the stop', nowS() - startS, 5, 's');
      check.equal('its result', await unitProperty(pi, 'Result'), 'success');
      await container.run('systemctl start --no-block baudguard');
    });
    const journal = await container.run(`journalctl --output cat --invocation ${invocation}`);
    check.equal('it said that it stopped', journal.includes('"code":"stopped"'), true);
    check.equal('processes that systemd had to kill', journal.match(/Killing process.*/g) ?? [], []);
    await checkWhole(pi, check, path);
    await resume(pi);
  },

  async 'reboot in flight'(pi, check) {
    const path = await recordPath();
    await latch(pi);
    await strike(pi, check, () => reboot(pi));
    await checkWhole(pi, check, path);
    await resume(pi);
  },

  async 'power cut in flight'(pi, check) {
    await latch(pi);
    await strike(pi, check, async () => {
      const cutS = nowS();
      await pi.container.cutPower();
      check.report('the power was off for', nowS() - cutS, 's');
      await pi.container.powerOn();
    });
    await resume(pi);
  },

  async 'full disk in flight, then kill -9'(pi, check) {
    const pid = await unitProperty(pi, 'MainPID');
    await fillDisk(pi);
    const { setpoints } = pi.vehicle.passed;
    await sleep(2);
    check.atLeast(
      "the agent's setpoints passed in 2 s of full disk",
      pi.vehicle.passed.setpoints - setpoints,
      10,
    );
    check.equal('the same guard runs on', await unitProperty(pi, 'MainPID'), pid);
    await latch(pi);
    await strike(pi, check, () => signal(pi, 'KILL'));
    await freeDisk(pi, check);
    await resume(pi);
  },

  async 'reboot on the ground, with a full disk'(pi, check) {
    await latch(pi, 'land');
    await untilLanded(pi);
    await fillDisk(pi);
    await strike(pi, check, () => reboot(pi));
    await resume(pi);
    await freeDisk(pi, check);
  },

  async "the API's process dies in flight, then Kill"(pi, check) {
    await orderAfterChildDies(pi, check, 'kill');
    await until('the motors to stop', 5, () => !pi.vehicle.simulator.armed);
  },
};
