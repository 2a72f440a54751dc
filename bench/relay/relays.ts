// The programs that are compared. Each listens on one UDP port for the autopilot, and one for the agent.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { AnswerOf } from '../../src/schema/api.js';
import { nodeAsInTheUnit } from './priority.js';
import { LOOPBACK, openSocket } from './wire.js';

const CLI = 'dist/cli/main.js';

export class Relay {
  readonly name;
  readonly child;
  readonly ports;

  private constructor(name: string, command: string[], ports: { autopilot: number; agent: number }) {
    const [program = '', ...args] = command;
    this.child = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] });
    this.name = name;
    this.ports = ports;
  }

  static async start(
    name: string,
    command: (autopilotPort: number, agentPort: number) => string[],
  ): Promise<Relay> {
    const sockets = [await openSocket(), await openSocket()];
    const [autopilot = 0, agent = 0] = sockets.map((socket) => socket.address().port);
    await Promise.all(sockets.map((socket) => once(socket.close(), 'close')));
    const relay = new Relay(name, command(autopilot, agent), { autopilot, agent });
    await once(relay.child, 'spawn');
    return relay;
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  async stop(): Promise<void> {
    if (this.child.kill()) await once(this.child, 'exit');
  }
}

export const startBareRelay = () =>
  Relay.start('bare Node relay', (...ports) => [
    process.execPath,
    'bench/relay/bare-relay.js',
    ...ports.map(String),
  ]);

export const startUnjudgedRelay = (folder: string) =>
  Relay.start('links and record, no kernel', (...ports) => [
    ...nodeAsInTheUnit(),
    'bench/relay/unjudged-relay.js',
    join(folder, 'unjudged'),
    ...ports.map(String),
  ]);

export const startRouter = (program: string, folder: string) =>
  Relay.start('mavlink-router', (...ports) => [
    program,
    ...['--tcp-port', '0', '--conf-file', join(folder, 'none.conf'), '--conf-dir', join(folder, 'none')],
    ...ports.map((port) => `${LOOPBACK}:${port}`),
  ]);

/** `baudguard run`, recording, with its API up, and with the agent's link bound to the sample contract. */
export async function startGuard(folder: string, settings: object = {}, autopilotUrl?: string) {
  const state = ['--state-dir', join(folder, 'state')];
  const baudguard = (...args: string[]) =>
    execFileSync(process.execPath, [CLI, ...args, ...state])
      .toString()
      .trim();
  baudguard('agents', 'register', 'config/contracts/survey.yaml');
  const headers = { Authorization: `Bearer ${baudguard('token', '--operator', 'bench')}` };
  const config = join(folder, 'config.yaml');
  writeFileSync(config, JSON.stringify({ log_dir: join(folder, 'logs'), http: 0, ...settings }));

  const relay = await Relay.start('baudguard', (autopilot, agent) => [
    ...[...nodeAsInTheUnit(), CLI, 'run', '--config', config, ...state],
    ...['--autopilot', autopilotUrl ?? `udpin://${LOOPBACK}:${autopilot}`],
    ...['--agent', `survey=udpin://${LOOPBACK}:${agent}`],
  ]);
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(relay.child.stdout).on('line', (text) => {
      const line = JSON.parse(text) as { code: string; url: string };
      if (line.code === 'http_listening') resolve(line.url);
    });
    relay.child.once('exit', () => reject(new Error('the guard did not start')));
  });
  const call = async (path: string, init?: RequestInit) =>
    (await fetch(url + path, { headers, ...init })).json();
  return {
    relay,
    health: () => call('/v1/health') as Promise<AnswerOf<'health'>>,
    resume: () => call('/v1/orders', { method: 'POST', body: '{"command":"resume"}' }),
  };
}

export type Guard = Awaited<ReturnType<typeof startGuard>>;
