// How `baudguard resume` reaches a running guard: a request and its answer, in names in the state folder.
import { randomBytes } from 'node:crypto';
import { readdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../record/error-text.js';
import { asStateFile } from '../../schema/state-file-check.js';
import type { StateFiles } from '../../schema/state-files.js';
import { now, secondsSince } from './computer-clock.js';
import { createEmpty, messageIn, namesOf, removeMessage } from './name-message.js';

/** An older request is void, whatever became of its sender, so that it can't end a later latch. */
export const REQUEST_LIFE_S = 3;
const ANSWER_TIMEOUT_S = REQUEST_LIFE_S + 1;
/** The guard looks all through a flight, and each look wakes two threads. */
const LOOK_MS = { guard: 500, sender: 50 };
/** Whoever removes this part has the request. */
const FIRST_PART = /^(resume-[\da-f]{12}-request)\.0\./;

type Answer = StateFiles['resumeAnswer'];

const answerTo = (request: string) => request.replace(/request$/, 'answer');

/** The guard and the sender both try this, and it succeeds for one. */
const claim = (firstPart: string): Promise<boolean> =>
  unlink(firstPart).then(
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
  const topic = `resume-${randomBytes(6).toString('hex')}-request`;
  const parts = namesOf(topic, { ...now(), operator });
  const endMs = performance.now() + ANSWER_TIMEOUT_S * 1e3;
  try {
    await createEmpty(stateDir, parts);
    while (performance.now() < endMs) {
      await sleep(LOOK_MS.sender);
      const answer = asStateFile('resumeAnswer', messageIn(await readdir(stateDir), answerTo(topic)));
      if (answer) return answer;
    }
    return (await claim(join(stateDir, parts[0]))) ? 'not_taken' : 'unanswered';
  } finally {
    await Promise.all([topic, answerTo(topic)].map((each) => removeMessage(stateDir, each)));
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
    for (const name of names) await this.#take(name, names).catch(() => undefined);
    this.#lookSoon();
  }

  async #take(name: string, names: string[]): Promise<void> {
    const folder = this.#stateDir;
    const topic = FIRST_PART.exec(name)?.[1];
    if (topic === undefined) return;
    const request = asStateFile('resumeRequest', messageIn(names, topic));
    if (!request || !(await claim(join(folder, name)))) return;
    // A full disk can't enlarge the folder, so the answer takes the request's place.
    await removeMessage(folder, topic);
    if (this.#isClosed || (secondsSince(request) ?? Infinity) > REQUEST_LIFE_S) return;
    const { state, message } = this.#resume(request.operator);
    // Its sender may have been interrupted.
    const tidy = () => void removeMessage(folder, answerTo(topic)).catch(() => undefined);
    await createEmpty(folder, namesOf(answerTo(topic), { state, message })).finally(() =>
      setTimeout(tidy, ANSWER_TIMEOUT_S * 1e3).unref(),
    );
  }
}
