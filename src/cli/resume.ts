// `baudguard resume`. Whoever can write to the state folder is an operator.
import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { errorCode, errorText } from '../record/error-text.js';
import { readConfigFile } from '../runtime/daemon/config-file.js';
import { lockFolder } from '../runtime/daemon/folder-lock.js';
import { memoryPath, readMemory, writeMemory } from '../runtime/daemon/memory-file.js';
import { askToResume, REQUEST_LIFE_S } from '../runtime/daemon/resume-request.js';
import { UsageError } from '../schema/usage-error.js';
import { operatorName } from '../service/ledger/tokens.js';
import { printTable, stateDirOf } from './ledger-command.js';

export interface ResumeFlags {
  config?: string;
  stateDir?: string;
  operator?: string;
}

const EXIT = { resumed: 0, refused: 1, noGuard: 3 };
type Outcome = [keyof typeof EXIT, message: string];

async function askGuard(stateDir: string, operator: string): Promise<Outcome> {
  const result = await askToResume(stateDir, operator);
  if (result === 'not_taken')
    return [
      'noGuard',
      `the guard on ${stateDir} did not take the order within ${REQUEST_LIFE_S} s; nothing has changed`,
    ];
  if (result === 'unanswered')
    return [
      'noGuard',
      `the guard on ${stateDir} took the order but did not answer; it may have acted, so see its log`,
    ];
  if (result.state === 'refused') return ['refused', `the guard refused: ${result.message}`];
  return ['resumed', `resumed by ${operator}: ${result.message}`];
}

async function clearStored(stateDir: string): Promise<Outcome> {
  const stored = await readMemory(stateDir).catch((error: unknown) => {
    const { cause } = error as Error;
    if (errorCode(cause)) throw cause;
    return 'damaged' as const;
  });
  if (!stored)
    return ['noGuard', `no guard runs on ${stateDir} or has left its state there; check --state-dir`];
  if (stored === 'damaged') {
    await rm(memoryPath(stateDir));
    return [
      'resumed',
      `no guard is running; removed the damaged ${memoryPath(stateDir)}, so the next starts unlatched`,
    ];
  }
  const { memory } = stored;
  const cause = memory.latch ?? memory.flight?.latch?.cause;
  const ended = [
    cause && `latch (${cause.replaceAll('_', ' ')})`,
    memory.killed && 'kill',
    memory.stopped_by && `stop by ${memory.stopped_by.join(', ')}`,
  ].filter(Boolean);
  if (ended.length === 0) return ['resumed', `no guard is running, and ${stateDir} holds no latch or kill`];
  const flight = memory.flight && { ...memory.flight, latch: null };
  await writeMemory(stateDir, {
    ...stored,
    memory: { ...memory, killed: false, latch: null, stopped_by: undefined, flight },
  });
  return ['resumed', `no guard is running; cleared the stored ${ended.join(' and ')}`];
}

async function resume(stateDir: string, operator: string): Promise<Outcome> {
  if (!statSync(stateDir, { throwIfNoEntry: false }))
    return ['noGuard', `no guard has used ${stateDir}; give the guard's --state-dir or --config`];
  // While it is ours, no guard can start and read the file half way.
  const lock = await lockFolder(stateDir);
  return lock ? clearStored(stateDir).finally(() => lock.release()) : askGuard(stateDir, operator);
}

export async function runResume(flags: ResumeFlags): Promise<number> {
  const config = flags.config === undefined ? undefined : await readConfigFile(flags.config);
  const stateDir = stateDirOf({ stateDir: flags.stateDir ?? config?.state_dir });
  const operator = operatorName(flags.operator ?? process.env.SUDO_USER ?? userInfo().username);
  const [outcome, message] = await resume(stateDir, operator).catch((error: unknown) => {
    throw new UsageError(`cannot use the state folder ${stateDir}: ${errorText(error)}`);
  });
  if (outcome === 'resumed') printTable([[message]]);
  else console.error(`baudguard: ${message}`);
  return EXIT[outcome];
}
