import { writeFileSync } from 'node:fs';
import { serve } from '../lockstep/pool.js';
import { fly } from './fly.js';
import type { Run } from './row.js';

export interface Batch {
  readonly name: string;
  readonly runs: readonly Run[];
  readonly traceFile?: string;
}

serve(async ({ runs, traceFile }: Batch) => {
  if (traceFile === undefined) return fly(runs);
  const lines: string[] = [];
  return fly(runs, (line) => lines.push(`${line}\n`)).finally(() => writeFileSync(traceFile, lines.join('')));
});
