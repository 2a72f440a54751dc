// Whether the unit's priorities apply. A container can't have what its host withholds, and the stage says so.
import { sleep } from '../flight/clock.js';
import { childPid, type Pi, UNIT_PIDS, unitProperty } from './pi.js';
import { attempt } from './program.js';
import type { Stages } from './stages.js';

const POLICIES = ['normal', 'FIFO'];
const NICE_INSTEAD = '[Service]\nCapabilityBoundingSet=CAP_SYS_NICE\nAmbientCapabilities=CAP_SYS_NICE\n';

const hostAllows = async (...command: string[]) => (await attempt([...command, 'true'])).code === 0;

/** The priorities of the unit's threads, by fields 40 and 41 of proc_pid_stat(5). libsql's idle ones are left out. */
async function prioritiesOf(pi: Pi, guard: string) {
  const listing = await pi.container.run(
    `for pid in ${UNIT_PIDS}; do sed "/(tokio/d; s/(.*)/$pid/" /proc/$pid/task/*/stat | cut -d' ' -f1,2,40,41; done`,
  );
  const found = { kernel: new Set<string>(), helpers: new Set<string>(), children: new Set<string>() };
  for (const [thread, pid, priority = '', policy = ''] of listing
    .split('\n')
    .map((line) => line.split(' '))) {
    const kind = pid !== guard ? 'children' : thread === guard ? 'kernel' : 'helpers';
    found[kind].add(`${POLICIES[Number(policy)] ?? policy} ${priority}`);
  }
  return found;
}

/** It may change the unit, so it comes last. */
export const PRIORITIES: Stages<Pi> = {
  async priorities(pi, check) {
    const { container } = pi;
    let guard = await unitProperty(pi, 'MainPID');
    const oomScore = (pid: string) => container.run(`cat /proc/${pid}/oom_score_adj`);
    if (await hostAllows('choom', '-n', '-900'))
      check.equal("the guard's OOM score", await oomScore(guard), '-900');
    else check.report("the guard's OOM score", 'NOT RUN: the host lets no process lower it');
    check.equal("the API's OOM score", await oomScore(await childPid(pi)), '500');
    check.equal('if Linux ends that process', await unitProperty(pi, 'OOMPolicy'), 'continue');
    const swap = await container.attempt('cat /sys/fs/cgroup/system.slice/baudguard.service/memory.swap.max');
    if (swap.code === 0) check.equal('swap', swap.stdout, '0');
    else check.report('swap', 'NOT RUN: the container has no memory controller');

    const { kernel, children } = await prioritiesOf(pi, guard);
    check.equal("the kernel's thread", [...kernel], 'FIFO 40');
    check.equal("the other processes' threads", [...children], 'normal 0');
    if (!(await hostAllows('prlimit', '--rtprio=1'))) {
      check.report('LimitRTPRIO', 'NOT RUN: the host lets no process raise it; CAP_SYS_NICE stands in');
      container.write(
        '/etc/systemd/system/baudguard.service',
        (await container.run('systemctl cat baudguard')) + `\n${NICE_INSTEAD}`,
      );
      await container.run('systemctl daemon-reload; systemctl restart baudguard');
      guard = await unitProperty(pi, 'MainPID');
      await sleep(1);
    }
    check.equal("the guard's other threads", [...(await prioritiesOf(pi, guard)).helpers], 'FIFO 1');
    const journal = await container.run(
      `journalctl --output cat --invocation ${await unitProperty(pi, 'InvocationID')}`,
    );
    check.equal('its complaints', journal.match(/(priority|systemd)_problem/g) ?? [], []);
  },
};
