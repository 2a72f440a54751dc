import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { baudguard, startGuard } from '../daemon/guard-process.js';
import { scratchFolder, tcpServer, udpEnd } from '../links/far-ends.js';
import { session } from '../links/session.js';

const RUN = ['run', '--autopilot', 'udp::0'];

async function expectRefusal(args: string[], cause: string) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'typo.yaml'), 'monitor: true\nfalback: land\n');
  const { code, stdout, stderr } = await baudguard(args, folder);
  expect(stderr).toMatch(/^baudguard: .*\n$/);
  expect(stderr).toContain(cause);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(existsSync(join(folder, 'logs')) ? readdirSync(join(folder, 'logs')) : []).toEqual([]);
}

const REFUSALS: [args: string[], cause: string][] = [
  [['fly'], "unknown command 'fly'"],
  [['run', '--autopilto', 'udp::0'], 'Did you mean --autopilot?'],
  [['verify'], "missing required argument 'file'"],
  [['run'], 'no autopilot link'],
  [[...RUN, '--autopilot', 'udp::0'], 'only once'],
  [['run', '--autopilot', 'upd://:14540'], 'bad link URL "upd://:14540"'],
  [['run', '--autopilot', './ttyUSB9,57600'], 'autopilot: cannot open ./ttyUSB9: no such device'],
  [['run', '--autopilot', './typo.yaml'], 'it is not a serial device'],
  [['run', '--autopilot', '/dev/null'], 'it is not a serial device'],
  [[...RUN, '--agent', 'guard=udp::0'], 'the link id "guard" is reserved'],
  [[...RUN, '--config', 'typo.yaml'], 'typo.yaml:2: falback is not a setting; did you mean fallback?'],
  [[...RUN, '--config', 'none.yaml'], 'none.yaml: cannot read the config: no such file'],
  [[...RUN, '--log-dir', 'typo.yaml'], 'typo.yaml'],
  [[...RUN, '--state-dir', 'typo.yaml'], "cannot keep the vehicle's key in typo.yaml"],
  [['status', '--url', 'ftp://127.0.0.1'], 'bad URL'],
  [['replay', 'typo.yaml'], 'it is not an MCAP file'],
];

// One at a time would leave a core idle while each program starts and ends.
for (const half of [0, 1]) {
  session(`refusals, part ${half + 1}`, (step) => {
    for (const [args, cause] of REFUSALS.filter((_refusal, index) => index % 2 === half))
      step(`refuses ${args.join(' ')} in one line, with exit 2 and no record`, () =>
        expectRefusal(args, cause),
      );
  });
}

test('refuses a port that is in use', async () => {
  const [udp, tcp] = [await udpEnd(), await tcpServer()];
  await expectRefusal(
    [...RUN, '--agent', `udp::${udp.port}`],
    `agent-1: cannot listen on UDP 127.0.0.1:${udp.port}: the port is already in use`,
  );
  await expectRefusal(['run', '--agent', 'udp::0', '--autopilot', `tcpin::${tcp.port}`], 'already in use');
});

test('prints its version and its help with exit 0', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await baudguard(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect(await baudguard(['run', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--agent'),
  });
});

test('lets a flag override the file, and keeps what no flag names', async () => {
  const folder = scratchFolder();
  const settings =
    'autopilot: ./missing\nagents: [old=udp::0]\noperators: [pilot=udp::0]\nlog_dir: old\nmonitor: true';
  writeFileSync(join(folder, 'guard.yaml'), settings);
  const flags = [
    '--autopilot',
    'udp::0',
    '--agent',
    'new=udp::0',
    '--log-dir',
    'new',
    '--state-dir',
    'state',
  ];
  const guard = await startGuard(['--config', 'guard.yaml', ...flags], folder);
  expect(await guard.logged('started')).toMatchObject({
    links: [{ id: 'autopilot' }, { id: 'new' }, { id: 'pilot' }],
    monitor: true,
  });
  expect(readdirSync(join(folder, 'new'))).toHaveLength(1);
});
