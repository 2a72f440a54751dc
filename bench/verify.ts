// How fast `verify` is beside Project Ghost's verifier, and how its time and memory grow with a flight.
// Usage: BAUDGUARD_GHOST=path/to/ghost npm run bench:verify -- [GHOST_LOG.mcap] [--hours 1,10]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { writeLongFlight } from './long-flight.js';

const TARGET_SPEED_UP = 25;
const MAX_PEAK_MB = 200;
/** The cost of an hour in the longest flight, over that in the shortest. */
const MAX_GROWTH = 1.25;
const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

/** The whole process, start-up included, by GNU time. Each log here is correct, so it must exit with 0. */
function measure(label: string, file: string, command: string[]) {
  const { status, stdout, stderr, error } = spawnSync('time', ['-f', '%e %U %S %M', ...command], {
    encoding: 'utf8',
  });
  if (error) throw new Error('this benchmark needs GNU time', { cause: error });
  if (status !== 0) throw new Error(`${label} exited with ${String(status)}:\n${stdout}${stderr}`);
  const [wallS = NaN, userS = NaN, systemS = NaN, peakKb = NaN] = stderr
    .trim()
    .split(/\s/)
    .slice(-4)
    .map(Number);
  const run = { cpuS: userS + systemS, peakMb: (peakKb * 1024) / 1e6 };
  const figures = [statSync(file).size / 1e6, wallS, run.cpuS, run.peakMb].map((figure) => figure.toFixed(1));
  console.log(`| ${[label, ...figures].join(' | ')} |`);
  return run;
}

const verify = (label: string, file: string, ...flags: string[]) =>
  measure(label, file, [process.execPath, CLI, 'verify', file, ...flags]);

function besideGhost(file: string): [string, boolean][] {
  const ghost = process.env.BAUDGUARD_GHOST;
  const [compat, full] = [verify('verify --compat ghost', file, '--compat', 'ghost'), verify('verify', file)];
  if (!ghost) return [['no comparison with Ghost: set BAUDGUARD_GHOST to its command', false]];
  const { cpuS } = measure('ghost verify-properties', file, [ghost, 'verify-properties', '--mcap', file]);
  const times = (run: { cpuS: number }) => (cpuS / run.cpuS).toFixed(1);
  const finding = `${times(full)} times Ghost's speed, and ${times(compat)} times with --compat ghost`;
  return [[`${finding}; the target is ${TARGET_SPEED_UP}`, cpuS / full.cpuS >= TARGET_SPEED_UP]];
}

async function overLongFlights(hours: number[]): Promise<[string, boolean][]> {
  const runs = [];
  for (const length of hours) {
    const directory = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
    try {
      const { cpuS, peakMb } = verify(`${length} h of flight`, await writeLongFlight(directory, length * 60));
      runs.push({ hourS: cpuS / length, peakMb });
    } finally {
      rmSync(directory, { recursive: true });
    }
  }
  const growth = (runs.at(-1)?.hourS ?? NaN) / (runs[0]?.hourS ?? NaN);
  const peakMb = Math.max(...runs.map((run) => run.peakMb));
  return [
    [
      `an hour of the longest flight costs ${growth.toFixed(2)} times one of the shortest`,
      growth <= MAX_GROWTH,
    ],
    [`memory peaks at ${peakMb.toFixed(0)} MB; the limit is ${MAX_PEAK_MB}`, peakMb < MAX_PEAK_MB],
  ];
}

const { values, positionals } = parseArgs({
  options: { hours: { type: 'string', default: '1,10' } },
  allowPositionals: true,
});
const hours = values.hours
  .split(',')
  .map(Number)
  .filter((length) => length > 0);
console.log('| Run | File, MB | Wall, s | CPU, s | Peak memory, MB |\n| --- | --- | --- | --- | --- |');
const findings = [
  ...positionals.flatMap(besideGhost),
  ...(hours.length > 0 ? await overLongFlights(hours) : []),
];
for (const [finding, isMet] of findings) console.log(`${isMet ? 'met' : 'MISSED'}: ${finding}`);
process.exitCode = findings.every(([, isMet]) => isMet) ? 0 : 1;
