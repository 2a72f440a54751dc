import { expandHome } from '../runtime/daemon/folders.js';
import { raiseHelperThreads } from '../runtime/daemon/helper-priority.js';
import { readApart } from '../runtime/daemon/read-apart.js';
import { SystemdNotifier } from '../runtime/daemon/systemd.js';
import type { Config } from '../schema/config.js';
import { DEFAULT_CONFIG } from '../schema/generated/defaults.js';
import { UsageError } from '../schema/usage-error.js';
import { EXIT_INTERNAL_ERROR } from './exit-codes.js';

export interface RunFlags {
  config?: string;
  autopilot?: string;
  agent?: string[];
  operator?: string[];
  logDir?: string;
  profile?: string;
  stateDir?: string;
  http?: string;
  monitor?: boolean;
}

const EXIT_TIMEOUT_MS = 3000;

/** Node cannot exit while one of its threads waits for a stalled disk, or for a reader of its output. */
function leaveSoon(): void {
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), EXIT_TIMEOUT_MS).unref();
}

/** `baudguard run`: guards until SIGTERM, SIGINT, or the SIGHUP of an SSH session that drops. */
export async function runDaemon(flags: RunFlags): Promise<number> {
  // The code loads while another process reads the config.
  const [config, { startDaemon }, { createLogger }] = await Promise.all([
    configFrom(flags),
    import('../runtime/daemon/daemon.js'),
    import('../runtime/daemon/logger.js'),
  ]);
  const logger = createLogger(config.log_level);
  // Set before the record opens and never removed, so that no signal, early or repeated, cuts it short.
  const signalled = new Promise<NodeJS.Signals>((resolve) => {
    process.on('SIGTERM', resolve).on('SIGINT', resolve).on('SIGHUP', resolve);
  });

  raiseHelperThreads((message) => logger.warn({ code: 'priority_problem' }, message));
  const systemd = new SystemdNotifier((message) => logger.error({ code: 'systemd_problem' }, message));
  const daemon = await startDaemon({
    config,
    logger,
    onRecord({ topic }) {
      if (topic === '/decisions') systemd.cycleRan();
    },
  });
  systemd.started();
  // In place of the program's own handler, which would exit with the agent's last setpoint in force.
  process.setUncaughtExceptionCaptureCallback((error) => daemon.fail(error));
  const signal = await Promise.race([signalled, daemon.failed.then(() => undefined)]);
  systemd.stopping();
  await daemon.stop().finally(() => {
    process.setUncaughtExceptionCaptureCallback(null);
    leaveSoon();
  });
  if (!signal) {
    console.error(`baudguard: the guard stopped on an internal error; see the end of ${daemon.logPath}`);
    return EXIT_INTERNAL_ERROR;
  }
  logger.info(
    { code: 'stopped', log_path: daemon.logPath },
    `stopped by ${signal}; ${daemon.logPath ? `closed ${daemon.logPath}` : 'nothing was recorded'}`,
  );
  return 0;
}

/** A flag replaces the file's setting. For links it replaces the whole list, so none is open by surprise. */
async function configFrom(flags: RunFlags): Promise<Config> {
  if (flags.config === '') throw new UsageError('--config needs a file');
  if (flags.profile === '') throw new UsageError('--profile needs a file');
  if (flags.logDir === '') throw new UsageError('--log-dir needs a folder');
  if (flags.stateDir === '') throw new UsageError('--state-dir needs a folder');
  const file = flags.config === undefined ? DEFAULT_CONFIG : await readApart('config', flags.config);
  const path = (flag: string | undefined) => flag && expandHome(flag);
  return {
    ...file,
    autopilot: flags.autopilot ?? file.autopilot,
    agents: flags.agent ?? file.agents,
    operators: flags.operator ?? file.operators,
    log_dir: path(flags.logDir) ?? file.log_dir,
    state_dir: path(flags.stateDir) ?? file.state_dir,
    http: flags.http ?? file.http,
    profile: path(flags.profile) ?? file.profile,
    monitor: flags.monitor ?? file.monitor,
  };
}
