import type { RecorderHealth } from '../../schema/health.js';
import type { HostEvent } from '../../schema/host.js';

/** A ground station that connects later must hear of it too. */
const REPEAT_S = 30;

/** Decides when the kernel, and through it the operator, is told that the record has stopped or resumed. */
export class RecorderWatch {
  #told: { problem: string | null; atS: number } = { problem: null, atS: 0 };

  news({ cause: problem }: RecorderHealth, nowS: number): HostEvent | undefined {
    const isDue = problem !== null && nowS - this.#told.atS >= REPEAT_S;
    if (problem === this.#told.problem && !isDue) return undefined;
    this.#told = { problem, atS: nowS };
    return { kind: 'recorder', problem };
  }
}
