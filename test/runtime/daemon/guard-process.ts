// The built program, run as a user runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { eventually, scratchFolder } from '../links/far-ends.js';
import { onFinished } from '../links/session.js';

export interface LogLine {
  code: string;
  msg: string;
  link?: string;
  url?: string;
  log_path?: string;
  garbage_bytes?: number;
  links?: { id: string; address?: { port: number } }[];
}

function launch(args: string[], cwd: string, { sabotaged = false, env: variables = {} } = {}) {
  const env = { ...process.env, STATE_DIRECTORY: '', XDG_STATE_HOME: scratchFolder(), ...variables };
  if (sabotaged)
    env.NODE_OPTIONS = `--require ${JSON.stringify(resolve('test/runtime/daemon/saboteur.cjs'))}`;
  const child = spawn(process.execPath, [resolve('dist/cli/main.js'), ...args], { cwd, env });
  const closed = once(child, 'close');
  onFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  return { child, exitCode: closed.then(([code]) => code as number | null) };
}

export async function baudguard(args: string[], cwd = scratchFolder()) {
  const { child, exitCode } = launch(args, cwd);
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), exitCode]);
  return { stdout, stderr, code };
}

/** Starts `baudguard run` in a folder of its own, and waits for its start-up line. */
export async function startGuard(flags: string[], folder = scratchFolder(), options = {}) {
  const { child, exitCode } = launch(['run', ...flags], folder, options);
  const lines: LogLine[] = [];
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  createInterface(child.stdout).on('line', (line) => lines.push(JSON.parse(line)));

  /** Waits for the `count`th line with this code, from this link if one is named. */
  const logged = (code: string, link?: string, count = 1) =>
    eventually(() => {
      const line = lines.filter((each) => each.code === code && (!link || each.link === link))[count - 1];
      if (!line) throw new Error(`no ${code} in:\n${lines.map(({ msg }) => msg).join('\n')}\n${stderr}`);
      return line;
    });
  const started = await logged('started');
  return {
    pid: child.pid,
    output: child.stdout,
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    lines,
    logged,
    logPath: started.log_path?.startsWith('/') ? started.log_path : join(folder, started.log_path ?? ''),
    port: (id: string) => started.links?.find((link) => link.id === id)?.address?.port ?? 0,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exitCode;
    },
  };
}
