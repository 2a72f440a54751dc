// Whether the unit's hardening applies, by what Linux shows and by what a process may do.
import { join } from 'node:path';
import { type Pi, unitProperty } from './pi.js';
import { run } from './program.js';
import type { Stages } from './stages.js';

/** The service's user can do each of these outside the unit, so only the unit can be what stops it. */
const FORBIDDEN = {
  'write outside its folder': 'touch /srv/open/file',
  'read a home folder': 'cat /home/open/file',
  "see the computer's /tmp": 'cat /tmp/open',
  "see other users' processes": 'cat /proc/1/status',
  'open a device that is no serial port': 'cat /dev/other 2>&1 | grep -v "not permitted"',
  'make a namespace': 'unshare --user true',
  'make a set-user-id file': 'chmod u+s "$(mktemp)"',
  'make a privileged system call': 'chgrp dialout "$(mktemp)"',
};
const ALLOWED = {
  'open a UART': 'cat /dev/ttyS191 2>&1 | grep "No such device"',
  'write to its folder': 'rm "$(mktemp -p /var/lib/baudguard)"',
};
/** No driver answers to these numbers, so the device policy is all that an `open` tries. */
const NODES = { other: ['60', '0'], ttyS191: ['4', '255'] };

const PROBE_UNIT = `
[Service]
Type=oneshot
Restart=no
WatchdogSec=0
ExecStart=
ExecStart=/bin/sh /srv/probe.sh
StandardOutput=truncate:/run/probe.txt
`;

export const HARDENING: Stages<Pi> = {
  async hardening(pi, check) {
    const { container } = pi;
    const pid = await unitProperty(pi, 'MainPID');
    const status = await container.run(`cat /proc/${pid}/status`);
    const field = (name: string) => new RegExp(`^${name}:\\s+(\\S+)`, 'm').exec(status)?.[1] ?? null;
    check.equal('its user', await container.run(`stat -c %U /proc/${pid}`), 'baudguard');
    check.equal('capabilities that it could gain', field('CapBnd'), '0000000000000000');
    check.equal('no new privileges', field('NoNewPrivs'), '1');
    const limits = await container.run(`cat /proc/${pid}/limits`);
    check.equal('core dumps are off', /^Max core file size +0 +0 /m.test(limits), true);
    check.equal("its folder's mode", await container.run('stat -c %a /var/lib/baudguard'), '700');

    for (const [name, numbers] of Object.entries(NODES))
      await run(['mknod', '-m', '666', join(container.dev, name), 'c', ...numbers]);
    const probes = Object.entries({ ...FORBIDDEN, ...ALLOWED });
    const lines = probes.map(([name, probe]) => `if (${probe}) >/dev/null 2>&1; then echo "${name}"; fi\n`);
    container.write('/srv/probe.sh', lines.join(''));
    await container.run('install -d -m 777 /srv/open /home/open; touch /home/open/file /tmp/open');
    const outside = await container.run('runuser -u baudguard sh /srv/probe.sh');
    container.write(
      '/etc/systemd/system/probe.service',
      (await container.run('systemctl cat baudguard')) + PROBE_UNIT,
    );
    const inside = await container.run('systemctl start probe; cat /run/probe.txt');
    const answer = (list: string, name: string) => (list.split('\n').includes(name) ? 'yes' : 'no');
    for (const [name] of probes) {
      const answers = [answer(outside, name), answer(inside, name)];
      check.equal(`${name}: outside, inside`, answers, ['yes', name in ALLOWED ? 'yes' : 'no']);
    }
    const rating = await container.run('systemd-analyze security baudguard | tail -1');
    check.report('systemd-analyze security, where 10 is worst', Number(/\d+\.\d/.exec(rating)?.[0]));
  },
};
