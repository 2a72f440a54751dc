// The trial of `hil:arm64`, in namespaces of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checks } from '../flight/checks.js';
import { sleep, until } from '../flight/clock.js';
import { order, untilHealth } from './api.js';
import { attempt, run } from './program.js';
import { runStages, type Stages } from './stages.js';
import { Vehicle } from './vehicle.js';

export interface Arm64Job {
  debian: string;
  /** The `baudguard` command, as installed for each processor. */
  arm64: string;
  x64: string;
  scratch: string;
  out: string;
}

const BINFMT = '/proc/sys/fs/binfmt_misc';
/** An ELF file's machine is at byte 18, and 0xb7 is AArch64. */
const AARCH64 = '18:\\xb7\\x00';
/** Node starts some twenty times slower. */
const START_TIMEOUT_S = 180;

const { debian, arm64, x64, scratch, out } = JSON.parse(process.argv[2] ?? '') as Arm64Job;
const node = join(debian, 'usr/bin/node');
const onArm64 = (...args: string[]) => run([node, arm64, ...args]);
process.on('SIGINT', () => process.exit(1));

// Not `qemu-aarch64 node`: what that Node starts must be emulated too.
await run(['mount', '-t', 'binfmt_misc', 'binfmt_misc', BINFMT]).catch((cause: unknown) => {
  throw new Error('a binfmt_misc of its own needs Linux 6.7 or later', { cause });
});
writeFileSync(`${BINFMT}/register`, `:arm64:M:${AARCH64}::${await run(['which', 'qemu-aarch64'])}:`);
process.env.QEMU_LD_PREFIX = debian;

async function replayOnX64(folder: string, check: Checks): Promise<void> {
  const names = readdirSync(folder).filter((name) => name.endsWith('.mcap'));
  check.atLeast('records', names.length, 1);
  for (const name of names) {
    const { code, stdout } = await attempt([process.execPath, x64, 'replay', join(folder, name)]);
    check.equal(`${name} on x64`, stdout.split('\n', 1), 'Replay: SAME');
    if (code === 0)
      check.report(
        'the same',
        /All (\d+ records) came out the same(.*)\./.exec(stdout)?.slice(1).join('') ?? '',
      );
    else throw new Error(stdout);
  }
}

/** A demo on virtual time. It must say `words`, or it has not flown what it is here for. */
function demo(autopilot: string, scenario: string, words: string): Stages<unknown> {
  const stage = async (_rig: unknown, check: Checks) => {
    const folder = join(out, `${scenario}-${autopilot}`);
    const told = await onArm64(
      'demo',
      '--fast',
      '--autopilot',
      autopilot,
      '--scenario',
      scenario,
      '--log-dir',
      folder,
    );
    writeFileSync(join(folder, 'demo.txt'), told);
    check.equal(`it tells of "${words}"`, told.includes(words), true);
    check.equal('verify on arm64', /^Verdict: (\w+)/m.exec(told)?.[1] ?? null, 'HOLDS');
    await replayOnX64(folder, check);
  };
  return { [`${scenario} on ${autopilot}`]: stage };
}

/** The emulator is too slow to fly in real time, so this asks only that each part works. */
async function guardOnSerialPort(_rig: unknown, check: Checks): Promise<void> {
  const [port, folder] = [join(scratch, 'serial0'), join(out, 'daemon')];
  const state = ['--state-dir', join(scratch, 'state')];
  const token = await onArm64('token', '--operator', 'pilot', ...state);
  const vehicle = new Vehicle(port, { autopilot: 'ardupilot', airborne: true });
  const links = ['--autopilot', `serial://${port}:921600`, '--agent', 'udpout://127.0.0.1:14540'];
  const logPath = join(out, 'daemon.txt');
  const log = openSync(logPath, 'w');
  const guard = spawn(
    node,
    [arm64, 'run', ...links, ...state, '--log-dir', folder, '--http', '127.0.0.1:8080'],
    {
      stdio: ['ignore', log, log],
    },
  );
  const ended = once(guard, 'exit');
  await Promise.race([
    untilHealth('the vehicle', START_TIMEOUT_S, (health) => health.guard?.mode === 'Guided'),
    ended.then(() => Promise.reject(new Error(`the guard ended early; see ${logPath}`))),
  ]);
  const addons = readFileSync(`/proc/${guard.pid ?? 0}/maps`, 'utf8').match(
    /(?<=node_modules\/)@\S+\.node$/gm,
  );
  for (const addon of new Set(addons)) check.report('loaded', addon);

  vehicle.agentWants = 'fly';
  await sleep(10);
  check.equal(
    "Stop, by a token from libsql's ledger, is accepted",
    (await order(token, { command: 'stop' })).accepted,
    true,
  );
  const { cycle } = await untilHealth('the latch', 30, (health) => health.guard?.latch === 'operator_stop');
  await until('the vehicle to leave Guided', 30, () => !vehicle.isSteerable);
  check.report('cycles missed', `${cycle.missed}, and ${cycle.total} run`);
  guard.kill('SIGTERM');
  await ended;
  check.equal("the guard's exit code", guard.exitCode, 0);
  await replayOnX64(folder, check);
}

const STAGES: Stages<unknown> = {
  async Node(_rig, check) {
    const [arch = '', version = ''] = (await run([node, '-p', 'process.arch + " " + process.version'])).split(
      ' ',
    );
    check.equal('the processor that records', arch, 'arm64');
    check.report('its version', version);
    check.report('what replays', `${process.arch} ${process.version}`);
  },
  'the daemon on a serial port': guardOnSerialPort,
  ...demo('px4', 'gps-loss', 'the guard flies the descent'),
  ...demo('ardupilot', 'gps-loss', 'the guard flies the descent'),
  ...demo('ardupilot', 'survey', 'returning home'),
};

const passed = await runStages(STAGES, undefined);
console.log(`The records are in ${out}`);
process.exit(passed ? 0 : 1);
