import type { KeyObject } from 'node:crypto';
import { rm } from 'node:fs/promises';
import type { Logger } from 'pino';
import { Kernel } from '../../kernel/kernel.js';
import type { Address } from '../links/address.js';
import { errorText } from '../../record/error-text.js';
import { Recorder } from '../../record/recorder.js';
import type { Config } from '../../schema/config.js';
import type { Health } from '../../schema/health.js';
import type { LogRecord } from '../../schema/records.js';
import { UsageError } from '../../schema/usage-error.js';
import { within } from '../threads/within.js';
import { defaultStateDir } from './folders.js';
import { Governor } from './governor.js';
import { healthOf, KernelNews } from './health.js';
import { HeldLines } from './held-lines.js';
import { KernelLoop } from './kernel-loop.js';
import { planLinks, type PlannedLink } from './link-plan.js';
import { LinkSet } from './link-set.js';
import { logLinkStatus, logNotice, logSealing, logStartUp } from './log-lines.js';
import { mayBeInFlight, MemoryFile, type Recalled } from './memory-file.js';
import { OwnFolders } from './own-folders.js';
import { readApart } from './read-apart.js';
import { RecorderWatch } from './recorder-watch.js';
import { ResumeRequests } from './resume-request.js';
import { Rotation } from './rotation.js';
import { ServiceProcess } from './service-process.js';
import { loadSigning, type Signing, withoutKey } from './signing.js';
import { settleVehicle } from './settling.js';
import { StartUp } from './start-up.js';
import { keyForThisRun, loadVehicleKey } from './vehicle-key.js';

const CLOSE_TIMEOUT_MS = 5000;
const ONLY_MONITORS = {
  state: 'refused',
  message: 'it only monitors, and leaves a stored latch as it is; stop it, then run this again',
} as const;

export interface DaemonOptions {
  config: Config;
  logger: Logger;
  /**
   * The private key that seals the record. Without one, it is the vehicle's, from the config's state folder.
   * With one and no `state_dir`, the ledger lasts for this run only.
   */
  key?: KeyObject;
  /** Sees every record, in the kernel's loop, so it must be quick. */
  onRecord?: (record: LogRecord) => void;
  /** The kernel's clock, for a simulated vehicle that stands still while this computer stalls. */
  clockMs?: () => number;
}

export interface Daemon {
  /** The file being recorded now. */
  readonly logPath: string;
  /** Where each listening link is bound, by link id. */
  readonly addresses: Partial<Record<string, Address>>;
  /** Where the API and the console are served, such as `http://127.0.0.1:8080`. */
  readonly httpUrl: string | undefined;
  /** Resolves only if an internal error has stopped the guard. `stop` must still be called. */
  readonly failed: Promise<void>;
  /** Link, cycle and recorder counters. It waits for nothing. */
  health(): Health;
  /** Fails closed on an error that nothing else has caught. */
  fail(error: unknown): void;
  /**
   * Leaves the vehicle in a mode that needs no guard, then closes the links and the record. Each wait is bounded.
   *
   * @param why The headline that an open console is left with.
   */
  stop(why?: string): Promise<void>;
}

/**
 * Opens the record and the links, and guards until it is stopped.
 *
 * @throws UsageError, with nothing left open, if another guard has its folders, or the autopilot's link can't be
 * opened. Unless the last run ended in flight, also if anything else that the config names can't be used.
 */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { config, logger, key } = options;
  if (config.autopilot === undefined) {
    throw new UsageError('no autopilot link: give --autopilot URL, or set autopilot in the config');
  }
  const plan = planLinks(config);
  const stateDir = config.state_dir ?? (key ? undefined : stateDirIfAny());
  const folders = new OwnFolders();
  if (stateDir !== undefined) await folders.claim('state', stateDir);
  // A latch that a monitor only imagined must not be enforced by the next run.
  const memoryFile =
    stateDir === undefined || config.monitor
      ? undefined
      : new MemoryFile(stateDir, (message) => logger.error({ code: 'state_problem' }, message));
  const recalled = await memoryFile?.recall();
  const startUp = new StartUp(mayBeInFlight(recalled));
  let service;
  try {
    // First, so that it loads beside the rest and keeps a restart short.
    service = new ServiceProcess(config, stateDir, startUp, logger);
    return await guard(options, { plan, stateDir, folders, memoryFile, recalled, startUp, service });
  } catch (error) {
    startUp.close();
    await service?.close();
    await folders.release();
    throw error;
  }
}

/** A user without a home has none. */
function stateDirIfAny(): string | undefined {
  try {
    return defaultStateDir();
  } catch {
    return undefined;
  }
}

/** What a start knows before it opens anything. */
interface Footing {
  plan: PlannedLink[];
  stateDir: string | undefined;
  folders: OwnFolders;
  memoryFile: MemoryFile | undefined;
  recalled: Recalled | undefined;
  startUp: StartUp;
  service: ServiceProcess;
}

async function guard(
  { config, logger, key, onRecord, clockMs }: DaemonOptions,
  { plan, stateDir, folders, memoryFile, recalled, startUp, service }: Footing,
): Promise<Daemon> {
  const names = plan.map(({ id, role }) => ({ id, role }));
  const { profile: profilePath } = config;
  // A running kernel takes no other profile, so this one is not tried again.
  const profile =
    profilePath === undefined
      ? undefined
      : await startUp.need('profile_problem', () => readApart('profile', profilePath));
  const kernel = new Kernel(config, names, { profile });
  let signing: Signing =
    (await startUp.need('signing_problem', () => loadSigning(config, names, logger), {
      onLate: (late) => (signing = late),
    })) ?? withoutKey(config);
  const sealing = key
    ? { key, publicPath: undefined, warnings: [] }
    : ((await startUp.need('key_problem', () => loadVehicleKey(config.state_dir), {
        onLate: () => undefined,
      })) ?? keyForThisRun("the vehicle's key cannot be read"));
  const mayTidy = await folders.claim('log', config.log_dir).then(
    () => true,
    (error: unknown) => {
      if (!startUp.isInFlight) throw error;
      logger.error({ code: 'record_problem' }, `${errorText(error)}; this run deletes no record`);
      return false;
    },
  );
  // Before the links, so that the very first frame is guarded and recorded.
  const recorder = await Recorder.open({
    directory: config.log_dir,
    config: mayTidy ? config : { ...config, max_log_dir_mb: undefined },
    profile,
    key: sealing.key,
    links: names,
    snapshot: kernel.snapshot(),
    opensDespite: startUp.isInFlight ? 'anything' : 'disk_faults',
    mayContinueFlight: startUp.isInFlight || !memoryFile,
    onProblem: (message) => logger.error({ code: 'record_problem' }, message),
    onDeleted: (name) =>
      logger.info({ code: 'record_deleted', name }, `deleted ${name}, to keep to max_log_dir_mb`),
  });

  const links = new LinkSet();
  const lines = new HeldLines();
  const rotation = new Rotation();
  const recorderWatch = new RecorderWatch();
  const news = new KernelNews(kernel);
  let fail: () => void;
  let hasFailed = false;
  const failed = new Promise<void>((resolve) => (fail = resolve));
  const loop = new KernelLoop({
    kernel,
    links: names,
    cycleHz: config.cycle_hz,
    clockMs,
    send: (link, bytes, origin) =>
      links.send(link, signing.outgoing(link, bytes, origin === 'guard'), origin),
    record(record) {
      recorder.write(record);
      if (record.topic === '/notices') lines.add(() => logNotice(logger, record.message));
      news.take(record);
      governor.onRecord(record);
      onRecord?.(record);
    },
    afterDeciding(timeNs) {
      memoryFile?.keep(kernel.memory(), timeNs / 1e9);
      const trouble = recorderWatch.news(recorder.health(), timeNs / 1e9);
      if (trouble) loop.tell(trouble);
      const cause = recorder.wantsNewFile;
      if (!rotation.claim(cause, kernel.armed, timeNs)) return;
      recorder.startFile(kernel.snapshot());
      logger.info({ code: 'record_rotated', cause }, 'recording goes on in a new file');
    },
    onFault(error, fatal) {
      logger.error(
        { code: 'kernel_fault_trace', err: error },
        'this is a bug in baudguard; please report it',
      );
      hasFailed ||= fatal;
      if (fatal) fail();
    },
  });
  const governor = new Governor({ service, startUp, kernel, loop, logger, health });

  function health(): Health {
    const counters = { cycle: loop.health(), links: links.health(plan), recorder: recorder.health() };
    const failure = memoryFile?.failure;
    return healthOf({ uptime_s: loop.uptimeS, monitor: config.monitor, ...counters }, news, [
      ...governor.problems,
      ...(failure === undefined ? [] : [{ code: 'state_problem', message: failure }]),
    ]);
  }

  async function close(): Promise<void> {
    startUp.close();
    resumes?.close();
    loop.stop();
    memoryFile?.keep(kernel.memory(), loop.nowNs / 1e9);
    const recordClosed = within(CLOSE_TIMEOUT_MS, recorder.close()).catch(() =>
      logger.error({ code: 'record_problem' }, `the disk is stalled, so ${recorder.path} is left unfinished`),
    );
    // Side by side: a serial port that is slow to close must not keep the record open.
    await Promise.all([links.close(), recordClosed, memoryFile?.close(), governor.close()]);
    await folders.release();
  }

  let resumes: ResumeRequests | undefined = undefined;
  try {
    if (recalled) loop.tell(recalled);
    await service.tried();
    governor.follow();
    await links.open(plan, startUp, {
      onFrame(link, bytes) {
        if (signing.admits(link, bytes)) loop.frame(link, bytes);
      },
      onStatus: (link, status) => lines.add(() => logLinkStatus(logger, link, status)),
      isRecorderBehind: () => recorder.isBehind,
    });
  } catch (error) {
    await close();
    // The autopilot's link never opened, so the file holds no flight. A restart loop would pile them up.
    if (recorder.path !== '') await rm(recorder.path, { force: true });
    throw error;
  }
  // In flight the guard has not waited for this, but the first line of the log names the file.
  await recorder.opened.catch(() => undefined);
  logStartUp(logger, {
    links: plan,
    addresses: links.addresses,
    logPath: recorder.path,
    monitor: config.monitor,
    servesHttp: config.http !== undefined,
  });
  logSealing(logger, sealing);
  folders.logStartUp(logger);
  governor.logStartUp(plan, config.agents_without_contract);
  signing.logStartUp();
  lines.release();
  if (stateDir !== undefined)
    resumes = new ResumeRequests(stateDir, (operator) =>
      config.monitor ? ONLY_MONITORS : governor.order(operator, { command: 'resume' }),
    );

  async function stop(why: string): Promise<void> {
    try {
      await settleVehicle(kernel, loop, logger);
      if (!hasFailed) governor.sayFarewell(why);
    } finally {
      await close();
    }
  }

  let stopped: Promise<void> | undefined;
  return {
    get logPath() {
      return recorder.path;
    },
    addresses: links.addresses,
    get httpUrl() {
      return service.httpUrl;
    },
    failed,
    health,
    fail: (error) => loop.fail(error),
    stop: (why = 'The guard has stopped') => (stopped ??= stop(why)),
  };
}
