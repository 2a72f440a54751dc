// Which files hold the flight in progress. A restart or a failed write leaves it in several.
import { z } from 'zod';
import type { LogRecord } from '../schema/records.js';
import { readMcap } from './mcap-reader.js';

const cycleSchema = z.object({ vehicle: z.object({ armed: z.boolean(), mode: z.string().nullable() }) });

/** Undefined until the guard has heard the vehicle. */
const isArmed = ({ vehicle: { armed, mode } }: z.infer<typeof cycleSchema>) =>
  armed || mode !== null ? armed : undefined;

/** Whether the vehicle was armed when a closed file first and last heard it. */
export async function armedAtEnds(path: string): Promise<{ first?: boolean; last?: boolean }> {
  const ends: { first?: boolean; last?: boolean } = {};
  for await (const event of readMcap(path)) {
    for (const { topic, data } of event.type === 'messages' ? event.messages : []) {
      const cycle =
        topic === '/decisions' ? cycleSchema.safeParse(JSON.parse(data.toString())).data : undefined;
      ends.last = (cycle && isArmed(cycle)) ?? ends.last;
      ends.first ??= ends.last;
    }
  }
  return ends;
}

/** Follows one run's files. */
export class FlightFiles {
  /** The newest file, and the first of this run that holds the same flight. */
  path = '';
  firstPath = '';
  /** That flight may have begun in the files of an earlier run. */
  continuesLastRun: boolean;
  #isArmed: boolean;

  constructor(continuesLastRun: boolean) {
    this.continuesLastRun = this.#isArmed = continuesLastRun;
  }

  noteRecord({ topic, message }: LogRecord): void {
    if (topic === '/decisions') this.#isArmed = isArmed(message) ?? this.#isArmed;
  }

  noteFile(path: string): void {
    if (path === this.path) return;
    this.path = path;
    this.continuesLastRun &&= this.#isArmed;
    if (!this.#isArmed || this.firstPath === '') this.firstPath = path;
  }
}
