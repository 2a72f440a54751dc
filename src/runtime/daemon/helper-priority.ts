import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** SCHED_FIFO and SCHED_RR, in the 41st field of proc_pid_stat(5). */
const REAL_TIME_POLICIES = ['1', '2'];
const POLICY_AFTER_NAME = 38;
const RAISE = 'for thread; do chrt --fifo --reset-on-fork --pid 1 "$thread" || exit; done';

function isRealTime(): boolean {
  if (process.platform !== 'linux') return false;
  const fields = readFileSync('/proc/self/stat', 'latin1').split(') ').at(-1)?.split(' ');
  return REAL_TIME_POLICIES.includes(fields?.[POLICY_AFTER_NAME] ?? '');
}

/**
 * If the first thread has real-time priority, gives Node's other threads the lowest real-time one. Every garbage
 * collection waits until V8's compiler thread pauses, and at ordinary priority a busy computer may not run that
 * thread for tens of milliseconds. Call it once Node's pool for files has started.
 *
 * It does so only under `--single-threaded-gc`, which crashes V8 if it is set after the start. Without that flag
 * the first thread spins until a helper has finished marking, and a real-time helper on its core never would.
 */
export function raiseHelperThreads(onProblem: (message: string) => void): void {
  if (!process.execArgv.includes('--single-threaded-gc') || !isRealTime()) return;
  const helpers = readdirSync('/proc/self/task').filter((thread) => Number(thread) !== process.pid);
  execFile('/bin/sh', ['-c', RAISE, 'sh', ...helpers], (error, _output, said) => {
    if (!error) return;
    const cause = said.trim() || error.message;
    onProblem(`other programs can delay the guard, as its helper threads keep their priority: ${cause}`);
  });
}
