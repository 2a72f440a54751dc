// What a report and each export cost, and whether the page stays small. Give it a long flight.
// Usage: npm run bench:report -- FILE
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const MAX_PAGE_BYTES = 500e3;
const MAX_PEAK_MB = 200;
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const PRINT_USAGE = `data:text/javascript,
  process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())));`;

function measure(command: string, file: string, out: string): { bytes: number; peakMb: number } {
  const args = ['--import', PRINT_USAGE, MAIN, ...command.split(' '), file, '--out', out];
  const lastLine = execFileSync(process.execPath, args, { encoding: 'utf8' }).trimEnd().split('\n').at(-1);
  const usage = JSON.parse(lastLine ?? '') as NodeJS.ResourceUsage;
  const [bytes, peakMb] = [statSync(out).size, usage.maxRSS / 1024];
  const cpuS = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  console.log(`| ${command} | ${cpuS.toFixed(1)} | ${peakMb.toFixed(0)} | ${(bytes / 1e6).toFixed(2)} |`);
  rmSync(out);
  return { bytes, peakMb };
}

const [file] = process.argv.slice(2);
if (file === undefined) {
  console.error('Usage: npm run bench:report -- FILE');
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), 'baudguard-bench-'));
try {
  const out = join(folder, 'out');
  console.log('| Command | CPU, s | Peak memory, MB | Output, MB |\n|---|--:|--:|--:|');
  const page = measure('report', file, out);
  const exports = ['mcap', 'tlog', 'csv', 'ghost'].map((each) =>
    measure(`export --format ${each}`, file, out),
  );
  const isLean = [page, ...exports].every(({ peakMb }) => peakMb <= MAX_PEAK_MB);
  process.exitCode = isLean && page.bytes <= MAX_PAGE_BYTES ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true });
}
