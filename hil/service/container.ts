// A Debian computer with systemd as its PID 1, and one small file system for everything, as on an SD card.
// It shares the network of the process that makes it, which must have a mount namespace of its own.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from '../flight/clock.js';
import type { Timeline } from '../flight/timeline.js';
import { eventually } from './eventually.js';
import { attempt, type Ended, outputOf, run } from './program.js';

const BOOT = fileURLToPath(new URL('boot.sh', import.meta.url));
const CARD_SIZE = '1500M';
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom'];
const NAMESPACES = ['--mount', '--pid', '--uts', '--ipc', '--cgroup', '--time'];
const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin';

export class Container {
  /** Its files, as they are reached from outside. */
  readonly root: string;
  /** Its /dev, which outlasts a reboot. */
  readonly dev: string;
  readonly #card: string;
  readonly #cgroup: string;
  readonly #timeline: Timeline;
  #boot: { unshare: ChildProcess; ended: Promise<unknown>; initPid: number } | undefined;

  /** @param cgroup An empty one of version 2, which whoever made it must remove. */
  constructor(scratch: string, cgroup: string, timeline: Timeline) {
    this.root = join(scratch, 'root');
    this.dev = join(scratch, 'dev');
    this.#card = join(scratch, 'card.img');
    this.#cgroup = cgroup;
    this.#timeline = timeline;
  }

  /** Writes the card from a root file system, which stays as it is. */
  async flash(debian: string): Promise<void> {
    for (const folder of [this.root, this.dev]) mkdirSync(folder);
    await run(['mkfs.ext4', '-q', '-d', debian, this.#card, CARD_SIZE]);
    await this.#mountCard();
    // Pseudo-terminals of its own, which this process shares. Like serial ports, they belong to dialout.
    await run([
      'mount',
      '-t',
      'devpts',
      '-o',
      'newinstance,ptmxmode=666,gid=20,mode=660',
      'devpts',
      '/dev/pts',
    ]);
    await run(['mount', '-t', 'tmpfs', '-o', 'mode=755', 'tmpfs', this.dev]);
    await run(['cp', '-a', ...DEVICES.map((name) => `/dev/${name}`), this.dev]);
    for (const folder of ['pts', 'shm']) mkdirSync(join(this.dev, folder));
    await run(['mount', '--bind', '/dev/pts', join(this.dev, 'pts')]);
    symlinkSync('pts/ptmx', join(this.dev, 'ptmx'));
  }

  /** Resolves once systemd runs, with a new boot id and with clocks that count from now. */
  async powerOn(): Promise<void> {
    const bootId = randomUUID();
    const cgroup = join(this.#cgroup, bootId);
    mkdirSync(cgroup);
    const clocks = [
      `--boottime=-${Math.floor(uptime())}`,
      `--monotonic=-${process.hrtime.bigint() / 1_000_000_000n}`,
    ];
    const enter = ['-c', 'echo $$ >"$0/cgroup.procs" && exec "$@"', cgroup];
    const boot = ['sh', BOOT, this.root, this.dev, bootId];
    const unshare = spawn('sh', [...enter, 'unshare', ...NAMESPACES, ...clocks, '--kill-child', ...boot], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    unshare.stderr.on('data', (words: Buffer) => this.#timeline.note('boot', words.toString().trim()));
    const ended = once(unshare, 'exit');
    const initPid = await until('systemd to start', 30, () => firstPid(join(cgroup, 'init.scope')));
    this.#boot = { unshare, ended, initPid };
  }

  async untilBooted(): Promise<void> {
    await eventually('the boot', 60, () => this.run('systemctl is-active multi-user.target'));
  }

  /** Resolves once it is down, with all that it wrote on the card. */
  async shutDown(): Promise<void> {
    const { unshare } = this.#running;
    await this.attempt('systemctl reboot');
    await until('the shutdown', 60, () => unshare.exitCode !== null || unshare.signalCode !== null);
    await run(['sync', '--file-system', this.root]);
  }

  /** Ends every process, and loses whatever had not been written to the card. */
  async cutPower(): Promise<void> {
    const { initPid, ended } = this.#running;
    this.#timeline.note('harness', 'the power is cut');
    process.kill(initPid, 'SIGKILL');
    await ended;
    await run(['cp', '--sparse=always', this.#card, `${this.#card}.cut`]);
    await run(['umount', this.root]);
    renameSync(`${this.#card}.cut`, this.#card);
    await this.#mountCard();
  }

  /** Runs a script, as root unless a user is named, in that user's home. */
  async attempt(script: string, user = 'root'): Promise<Ended> {
    const enter = ['nsenter', '--target', String(this.#running.initPid), ...NAMESPACES];
    const shell = ['runuser', '--login', user, '--command', `set -e\n${script}`];
    this.#timeline.note(user, script);
    const ended = await attempt([...enter, ...shell], { env: { PATH } });
    this.#timeline.note(
      `exit ${ended.code ?? 'none'}`,
      `${ended.stdout}\n${ended.stderr}`.trim().slice(0, 4000),
    );
    return ended;
  }

  /** Resolves to what it printed, and throws if it failed. */
  async run(script: string, user?: string): Promise<string> {
    return outputOf(script, await this.attempt(script, user));
  }

  write(path: string, content: string): void {
    writeFileSync(join(this.root, path), content);
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), 'utf8');
  }

  get #running() {
    if (!this.#boot) throw new Error('the container has not been started');
    return this.#boot;
  }

  /** With no commit but those that a program asks for, the card keeps still while `cutPower` copies it. */
  #mountCard(): Promise<string> {
    return run(['mount', '-o', 'loop,commit=3600', this.#card, this.root]);
  }
}

function firstPid(cgroup: string): number | undefined {
  try {
    return parseInt(readFileSync(join(cgroup, 'cgroup.procs'), 'utf8'));
  } catch {
    return undefined;
  }
}
