import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { nowS } from './clock.js';

/** What happened in a flight, in order, for the person who has to find out why it failed. */
export class Timeline {
  readonly #path: string;

  constructor(directory: string) {
    this.#path = join(directory, 'timeline.txt');
  }

  note(who: string, what: string): void {
    appendFileSync(this.#path, `${nowS().toFixed(2).padStart(7)}  ${who.padEnd(9)} ${what}\n`);
  }
}
