// How `baudguard resume` reaches a running guard: a file in the state folder, answered by another.
import { randomUUID } from 'node:crypto';
import { chmod, readdir, readFile, rm, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../record/error-text.js';
import { asStateFile } from '../../schema/state-file-check.js';
import type { StateFiles } from '../../schema/state-files.js';
import { now, secondsSince } from './computer-clock.js';

/** An older request is void, whatever became of its sender, so that it can't end a later latch. */
export const REQUEST_LIFE_S = 3;
const ANSWER_TIMEOUT_S = REQUEST_LIFE_S + 1;
/** The guard looks all through a flight, and each look wakes two threads. */
const LOOK_MS = { guard: 500, sender: 50 };
const REQUEST = /^resume-[\da-f-]{36}\.request$/;

type Answer = StateFiles['resumeAnswer'];

const answerTo = (request: string) => request.replace(/request$/, 'answer');

/** Undefined too while it is half written. */
const readJson = <Name extends keyof StateFiles>(path: string, name: Name) =>
  readFile(path, 'utf8')
    .then((text) => asStateFile(name, JSON.parse(text)))
    .catch(() => undefined);

/** The guard and the sender both try this, and it succeeds for one. */
const claim = (request: string): Promise<boolean> =>
  unlink(request).then(
    () => true,
    (error: unknown) => {
      if (errorCode(error) !== 'ENOENT') throw error;
      return false;
    },
  );

/** `not_taken`: nothing came of it, and nothing will. `unanswered`: the guard took it, and may have acted. */
export async function askToResume(
  stateDir: string,
  operator: string,
): Promise<Answer | 'not_taken' | 'unanswered'> {
  const request = join(stateDir, `resume-${randomUUID()}.request`);
  const endMs = performance.now() + ANSWER_TIMEOUT_S * 1e3;
  try {
    await writeFile(request, JSON.stringify({ ...now(), operator }), { flag: 'wx' });
    // Under sudo, root's umask may hide it from the service's user. The guard may have taken it already.
    await chmod(request, 0o644).catch(() => undefined);
    while (performance.now() < endMs) {
      await sleep(LOOK_MS.sender);
      const result = await readJson(answerTo(request), 'resumeAnswer');
      if (result) return result;
    }
    return (await claim(request)) ? 'not_taken' : 'unanswered';
  } finally {
    await Promise.all([request, answerTo(request)].map((path) => rm(path, { force: true })));
  }
}

/** The guard's side. It never waits for the disk on the kernel's thread, and has one call to it at a time. */
export class ResumeRequests {
  readonly #stateDir: string;
  readonly #resume: (operator: string) => Answer;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(stateDir: string, resume: (operator: string) => Answer) {
    this.#stateDir = stateDir;
    this.#resume = resume;
    this.#lookSoon();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #lookSoon(): void {
    if (!this.#isClosed) this.#timer = setTimeout(() => void this.#look(), LOOK_MS.guard).unref();
  }

  /** A sender learns of any failure by getting no answer. */
  async #look(): Promise<void> {
    const names = await readdir(this.#stateDir).catch(() => []);
    for (const name of names.filter((each) => REQUEST.test(each)))
      await this.#take(join(this.#stateDir, name)).catch(() => undefined);
    this.#lookSoon();
  }

  async #take(path: string): Promise<void> {
    const request = await readJson(path, 'resumeRequest');
    if (!request || !(await claim(path))) return;
    if (this.#isClosed || (secondsSince(request) ?? Infinity) > REQUEST_LIFE_S) return;
    await writeFile(answerTo(path), JSON.stringify(this.#resume(request.operator)));
    // Its sender may have been interrupted.
    setTimeout(() => void rm(answerTo(path)).catch(() => undefined), ANSWER_TIMEOUT_S * 1e3).unref();
  }
}
