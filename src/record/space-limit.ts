// Keeps the folder of records under `max_log_dir_mb`.
import { lstat, readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { armedAtEnds, hasIntervention, isLiveRecord } from './closed-file.js';
import { numberOf } from './numbered-file.js';

interface Candidate {
  name: string;
  sizeBytes: number;
}

export class SpaceLimit {
  readonly #directory: string;
  readonly #limitBytes: number;
  /** A file that is closed never changes, so each is read once in a run. */
  readonly #isOurs = new Map<string, boolean>();
  readonly #hasIntervention = new Map<string, boolean>();
  readonly #armedAtEnds = new Map<string, Awaited<ReturnType<typeof armedAtEnds>>>();

  constructor(directory: string, limitMb: number) {
    this.#directory = directory;
    this.#limitBytes = limitMb * 1e6;
  }

  /**
   * Deletes the oldest uneventful files until the rest fit. Files with an intervention go only when no other
   * is left, and only if `isNew`: the open file holds no flight yet, so none outlives them.
   *
   * @param openPath The first file of the flight being written. It and any later one are left alone.
   */
  async enforce(openPath: string, isNew: boolean, onDeleted: (name: string) => void): Promise<void> {
    const files = await this.#list();
    let excessBytes = files.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) - this.#limitBytes;
    const openNumber = numberOf(basename(openPath)) ?? Infinity;
    const closed = files.filter(({ name }) => (numberOf(name) ?? Infinity) < openNumber);

    for (const takesInterventions of isNew ? [false, true] : [false]) {
      for (const { name, sizeBytes } of closed) {
        if (excessBytes <= 0) return;
        if ((await this.#ask(this.#hasIntervention, hasIntervention, name)) !== takesInterventions) continue;
        await rm(join(this.#directory, name), { force: true });
        excessBytes -= sizeBytes;
        onDeleted(name);
      }
    }
  }

  /** The first of the files just before `path` that lead up to it with the vehicle armed, or else `path`. */
  async startOfFlightBefore(path: string): Promise<string> {
    const number = numberOf(basename(path)) ?? Infinity;
    const earlier = (await this.#list()).filter(({ name }) => (numberOf(name) ?? Infinity) < number);
    let start = path;
    for (const { name } of earlier.reverse()) {
      const { first, last } = await this.#ask(this.#armedAtEnds, armedAtEnds, name);
      if (last) start = join(this.#directory, name);
      if (first === false || last === false) break;
    }
    return start;
  }

  async #ask<T>(answers: Map<string, T>, question: (path: string) => Promise<T>, name: string): Promise<T> {
    const answer = answers.get(name) ?? (await question(join(this.#directory, name)));
    answers.set(name, answer);
    return answer;
  }

  /** Our files, oldest first. */
  async #list(): Promise<Candidate[]> {
    const names = (await readdir(this.#directory)).filter((name) => numberOf(name) !== undefined);
    const files = [];
    for (const name of names.sort((a, b) => (numberOf(a) ?? 0) - (numberOf(b) ?? 0))) {
      const status = await lstat(join(this.#directory, name)).catch(() => undefined);
      if (status?.isFile() && (await this.#ask(this.#isOurs, isLiveRecord, name)))
        files.push({ name, sizeBytes: status.size });
    }
    return files;
  }
}
