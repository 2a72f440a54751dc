import { writeFileSync } from 'node:fs';
import { serve } from '../lockstep/pool.js';
import { fly } from './fly.js';
import type { Run } from './row.js';

export interface Job {
  readonly run: Run;
  readonly traceFile?: string;
}

serve(async ({ run, traceFile }: Job) => {
  if (traceFile === undefined) return fly(run);
  const lines: string[] = [];
  return fly(run, (line) => lines.push(`${line}\n`)).finally(() => writeFileSync(traceFile, lines.join('')));
});
