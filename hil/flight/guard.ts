import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { z } from 'zod';
import { LOOPBACK } from '../mavlink/peer.js';
import { nowS, sleep } from './clock.js';
import type { Timeline } from './timeline.js';

export const GUARD_PORTS = { autopilot: 14560, agent: 14540, operator: 14550 } as const;

export const GUARD_URL = `http://${LOOPBACK}:8750`;
/** The id of the agent's link, which a contract under this id binds. */
export const AGENT_ID = 'survey';

const logLine = z.object({ code: z.string().default('log'), msg: z.string() });
const statusReport = z.object({ ok: z.boolean() });
const verifyReport = z.object({ verdict: z.string(), doubts: z.array(z.object({ kind: z.string() })) });

export interface GuardOptions {
  /** The path of the `baudguard` command's script. */
  readonly cli: string;
  readonly directory: string;
  readonly monitor: boolean;
  readonly http?: boolean;
  readonly config?: Readonly<Record<string, unknown>>;
}

/** `baudguard run`, as a user starts it. */
export class Guard {
  readonly #options: GuardOptions;
  readonly #timeline: Timeline;
  #run: { process: ChildProcess; closed: Promise<unknown> };
  readonly #notices: { timeS: number; code: string; words: string }[] = [];

  constructor(options: GuardOptions, timeline: Timeline) {
    this.#options = options;
    this.#timeline = timeline;
    this.#run = this.#spawn();
  }

  /** As kill -9. */
  async crash(): Promise<void> {
    this.#timeline.note('harness', 'the guard is killed');
    this.#run.process.kill('SIGKILL');
    await this.#run.closed;
  }

  /** As a computer that swaps: it reads and sends nothing for a while, and then finds its queues full. */
  async stall(durationS: number): Promise<void> {
    this.#timeline.note('harness', `the guard stalls for ${durationS} s`);
    this.#run.process.kill('SIGSTOP');
    await sleep(durationS);
    this.#run.process.kill('SIGCONT');
  }

  /** Starts it again after `crash`, with the same folders. */
  start(): void {
    this.#run = this.#spawn();
  }

  #spawn() {
    const [options, timeline] = [this.#options, this.#timeline];
    const args = Object.entries(GUARD_PORTS).flatMap(([role, port]) => [
      `--${role}`,
      `${role === 'agent' ? `${AGENT_ID}=` : ''}udpin://${LOOPBACK}:${port}`,
    ]);
    args.push('--log-dir', this.#logDirectory, '--state-dir', this.#stateDirectory);
    if (options.http) args.push('--http', new URL(GUARD_URL).host);
    if (options.monitor) args.push('--monitor');
    if (options.config) {
      const path = join(options.directory, 'baudguard.yaml');
      writeFileSync(path, JSON.stringify(options.config));
      args.push('--config', path);
    }
    const child = spawn(process.execPath, [options.cli, 'run', ...args]);
    createInterface(child.stderr).on('line', (line) => timeline.note('guard', line));
    createInterface(child.stdout).on('line', (line) => {
      const { code, msg } = logLine.parse(JSON.parse(line));
      this.#notices.push({ timeS: nowS(), code, words: msg });
      timeline.note('guard', `${code}: ${msg}`);
    });
    return { process: child, closed: once(child, 'close') };
  }

  /** The path of the `baudguard` command's script. */
  get cli(): string {
    return this.#options.cli;
  }

  /** When it gave notice of `code`. */
  said(code: string, fromS = 0): number[] {
    return this.#notices.flatMap((notice) =>
      notice.code === code && notice.timeS >= fromS ? notice.timeS : [],
    );
  }

  saidWords(code: string): string[] {
    return this.#notices.flatMap((notice) => (notice.code === code ? notice.words : []));
  }

  /** Runs another `baudguard` command on the guard's state folder, and resolves to what it printed. */
  async administer(...args: string[]): Promise<string> {
    const command = [this.#options.cli, ...args, '--state-dir', this.#stateDirectory];
    const { stdout } = await promisify(execFile)(process.execPath, command);
    return stdout.trim();
  }

  /** Resolves to what `baudguard doctor --json` prints for the guard's own port. */
  doctor(...flags: string[]): Promise<string> {
    const url = `udpin://${LOOPBACK}:${GUARD_PORTS.autopilot}`;
    const args = [this.#options.cli, 'doctor', '--autopilot', url, '--json', ...flags];
    return text(spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] }).stdout);
  }

  /** Resolves to what `baudguard status` reports. It needs the guard's API. */
  async status(): Promise<z.infer<typeof statusReport>> {
    const args = [this.#options.cli, 'status', '--url', GUARD_URL, '--json'];
    const env = { BAUDGUARD_TOKEN: await this.administer('token', '--operator', 'observer') };
    const report = await text(
      spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] }).stdout,
    );
    this.#timeline.note('status', report.replace(/\s+/g, ' '));
    return statusReport.parse(JSON.parse(report));
  }

  /** Puts the agent's link, and its proposals, under a contract. */
  async register(contract: Readonly<Record<string, unknown>>): Promise<void> {
    const path = join(this.#options.directory, 'contract.yaml');
    const entry = {
      agent_id: AGENT_ID,
      version: '1.0.0',
      created_by: 'hil',
      created_at: '2026-01-01',
      mission: 'Fly the scenario.',
    };
    writeFileSync(
      path,
      JSON.stringify({ agents: [{ ...entry, contract: { role: 'EXECUTOR', ...contract } }] }),
    );
    await this.administer('agents', 'register', path);
  }

  /** Resolves to its exit code. */
  async stop(): Promise<number | null> {
    this.#run.process.kill('SIGTERM');
    await this.#run.closed;
    return this.#run.process.exitCode;
  }

  /** What `baudguard verify` says of each file of the record. */
  async verify(): Promise<z.infer<typeof verifyReport>[]> {
    const names = readdirSync(this.#logDirectory).filter((name) => name.endsWith('.mcap'));
    return Promise.all(
      names.map(async (name) => {
        const args = [this.#options.cli, 'verify', join(this.#logDirectory, name), '--json'];
        const report = await text(
          spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] }).stdout,
        );
        writeFileSync(join(this.#options.directory, `${name}.verify.json`), report);
        return verifyReport.parse(JSON.parse(report));
      }),
    );
  }

  get #stateDirectory(): string {
    return join(this.#options.directory, 'state');
  }

  get #logDirectory(): string {
    return join(this.#options.directory, 'record');
  }
}
