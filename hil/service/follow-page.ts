// The install page, from its first command to a guard that enforces a contract.
import { readFileSync } from 'node:fs';
import { sleep, until } from '../flight/clock.js';
import { untilHealth } from './api.js';
import { fly, type Pi, untilLanded, USER } from './pi.js';
import { outputOf } from './program.js';
import type { Stages } from './stages.js';

const CONFIG = '/etc/baudguard/config.yaml';
/** `calibrate` fits nothing to under 30 s. */
const CALIBRATION_FLIGHT_S = 30;

const untilGuarding = () =>
  untilHealth('a healthy guard', 30, ({ ok, guard }) => ok && guard?.decision === 'proceed');

export const FOLLOW_PAGE: Stages<Pi> = {
  async install({ container, page }, check) {
    check.report('systemd', await container.run('systemctl show --value --property Version'));
    check.report('Node', await container.run('node --version'));
    check.equal('PID 1', await container.run('cat /proc/1/comm'), 'systemd');
    check.equal('networks', await container.run('ls /sys/class/net'), 'lo');
    const installed = await container.attempt(page.install, USER);
    outputOf(page.install, installed);
    check.equal('it has a package that needs a newer Node', installed.stderr.includes('EBADENGINE'), false);
    // Step 4 reboots the autopilot, which people do by pulling the battery.
    await container.cutPower();
    await container.powerOn();
    await container.untilBooted();
    check.equal("the doctor's exit code", (await container.attempt(page.doctor, USER)).code, 0);
  },

  async 'monitor and calibrate'(pi, check) {
    const { container, page } = pi;
    await container.run(page.monitor, USER);
    check.equal('it monitors', (await untilGuarding()).monitor, true);
    check.equal("the status's exit code", (await container.attempt(page.status, USER)).code, 0);
    const journal = await container.attempt(`timeout 2 ${page.journal}`, USER);
    check.equal("the journal has the guard's lines", journal.stdout.includes('"code":"ready"'), true);
    await fly(pi);
    await sleep(CALIBRATION_FLIGHT_S);
    pi.vehicle.agentWants = 'land';
    await untilLanded(pi);
    const fit = await container.run(page.calibrate, USER);
    check.atLeast('sigmas fitted', Number(/(\d+) sigmas/.exec(fit)?.[1]), 1);
    await container.run(page.restart, USER);
    await untilGuarding();
  },

  async 'signing key'({ container, page }, check) {
    await container.run(`echo passphrase | { ${page.signingKey}; }`, USER);
    const unsigned = container.read(CONFIG);
    container.write(CONFIG, `${unsigned}signing:\n  key_file: signing.key\n`);
    check.equal('it starts with the key', (await container.attempt(page.restart, USER)).code, 0);
    container.write(CONFIG, unsigned);
  },

  async enforce(pi, check) {
    const { container, page, vehicle } = pi;
    await container.run(page.enforce, USER);
    await container.run(page.restart, USER);
    const contract = readFileSync('examples/contract.yaml', 'utf8')
      .replace('agent_id: example', 'agent_id: onboard')
      .replace(/^ +prohibited_zones:\n(?: {8}.*\n)+/m, '');
    container.write(`/home/${USER}/contract.yaml`, contract);
    await container.run(page.register, USER);
    pi.token = await container.run(page.token, USER);
    check.equal('it monitors', (await untilGuarding()).monitor, false);

    await fly(pi);
    vehicle.simulator.inject({ gps: { kind: 'loss' } });
    await sleep(1);
    const passed = vehicle.passed.setpoints;
    await sleep(0.8);
    check.equal("the agent's setpoints passed without GPS", vehicle.passed.setpoints - passed, 0);
    vehicle.simulator.clearFaults();
    await until('the agent to get the vehicle back', 20, () => vehicle.passed.setpoints > passed + 10);
  },
};
