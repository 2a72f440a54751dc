// How fast `analyze` is, and whether its memory grows with the file.
// Usage: npm run bench:analyze -- FILE...
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Analysis } from '../src/tools/analysis/analyze.js';

const TARGET_TIMES_REAL_TIME = 200;
const COPIES = [5, 40];
const MAX_GROWTH = 1.25;
/** Copies of these, end to end, are one log with many boots. */
const JOINABLE = ['tlog', 'dataflash'];

/** Each run has a process of its own, so that its peak memory is its own. Start-up is not counted. */
const RUN = `
  const { analyzeFile } = await import(${JSON.stringify(new URL('../dist/tools/analysis/analyze.js', import.meta.url).href)});
  const before = process.cpuUsage();
  const analysis = await analyzeFile(process.argv[1]);
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ analysis, cpuS: (user + system) / 1e6, peakMb: process.resourceUsage().maxRSS / 1024 }));`;

function measure(file: string, label: string) {
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', RUN, file], {
    encoding: 'utf8',
  });
  const { analysis, cpuS, peakMb } = JSON.parse(output) as {
    analysis: Analysis;
    cpuS: number;
    peakMb: number;
  };
  const speed = analysis.duration_s / cpuS;
  const cells = [label, analysis.duration_s.toFixed(0), cpuS.toFixed(2), speed.toFixed(0), peakMb.toFixed(0)];
  console.log(`| ${cells.join(' | ')} |`);
  return { format: analysis.format, speed, peakMb };
}

function meetsTargets(file: string, folder: string): boolean {
  if (!JOINABLE.includes(measure(file, basename(file)).format)) return true;
  const bytes = readFileSync(file);
  const runs = COPIES.map((copies) => {
    const joined = join(folder, 'joined');
    for (let copy = 0; copy < copies; copy++) appendFileSync(joined, bytes);
    const run = measure(joined, `${copies} copies of it`);
    rmSync(joined);
    return run;
  });
  const [short, long] = runs;
  return (
    !!short && !!long && long.speed >= TARGET_TIMES_REAL_TIME && long.peakMb <= MAX_GROWTH * short.peakMb
  );
}

const files = process.argv.slice(2);
if (files.length === 0) {
  console.error('Usage: npm run bench:analyze -- FILE...');
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
try {
  console.log('| Log | Length, s | CPU, s | Times real time | Peak memory, MB |\n|---|--:|--:|--:|--:|');
  const missed = files.filter((file) => !meetsTargets(file, folder));
  if (missed.length > 0) console.error(`Too slow, or growing in memory: ${missed.join(', ')}`);
  process.exitCode = missed.length > 0 ? 1 : 0;
} finally {
  rmSync(folder, { recursive: true });
}
