import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { analyzeFile } from '../../../src/tools/analysis/analyze.js';
import { describeAnalysis } from '../../../src/tools/analysis/describe.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { saved } from '../flight-logs/builders.js';
import { scratchFolder } from '../../runtime/links/far-ends.js';
import { between, hoverTlog, jumpAt } from './hover.js';

const baudguard = (...args: string[]) =>
  spawnSync(process.execPath, ['dist/cli/main.js', ...args], { encoding: 'utf8' });

test('exits 0 whatever it finds, with JSON alone on standard output', () => {
  const { status, stdout } = baudguard('analyze', saved(hoverTlog({ northM: jumpAt(5) })), '--json');
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ interventions: [{ cause: 'drift' }] });
});

test('a file that is no flight log gets one line and exit 2', () => {
  const path = saved('');
  expect(baudguard('analyze', path, '--json')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: `baudguard: cannot analyze ${path}: it is empty\n`,
  });
});

test('names the cause when there is no file to read', async () => {
  await expect(analyzeFile(scratchFolder())).rejects.toThrow('it is a folder');
  await expect(analyzeFile(join(scratchFolder(), 'none'))).rejects.toThrow('none: no such file or directory');
});

test('tells when and why in plain words', async () => {
  const analysis = await analyzeFile(saved(hoverTlog({ isValid: (timeS) => timeS >= 4 })));
  expect(describeAnalysis(analysis)).toContain(
    'stepped in once:\n  0.0 s to 4.0 s, estimate: the estimator had no valid position (estimate_invalid)',
  );
});

test('--out writes a record that verifies, though the log was slow and had a gap', async () => {
  const log = saved(
    hoverTlog({
      hz: 1,
      seconds: 40,
      isValid: (timeS) => timeS < 25,
      sends: (_, timeS) => !between(timeS, 5, 12),
    }),
  );
  const out = join(scratchFolder(), 'new', 'analysis.mcap');
  const { cycles } = await analyzeFile(log, { out });
  const { verdict, properties } = await verifyLog(out);
  expect(verdict).toBe('holds');
  expect(properties['BAUD-v2'].cycles_total).toBe(cycles);
  expect(properties['BAUD-v2'].cycles_precondition_held).toBeGreaterThan(0);
  expect(readdirSync(dirname(out))).toEqual(['analysis.mcap']);
});

test('--out replaces an earlier analysis, and nothing else', async () => {
  const bytes = hoverTlog({ seconds: 2 });
  const [log, out] = [saved(bytes), join(scratchFolder(), 'analysis.mcap')];
  await expect(analyzeFile(log, { out: log })).rejects.toThrow('is not an earlier analysis');
  expect(readFileSync(log)).toEqual(bytes);
  await analyzeFile(log, { out });
  await expect(analyzeFile(log, { out })).resolves.toMatchObject({ cycles: 21 });
  await expect(analyzeFile(out, { out })).rejects.toThrow('it is an analysis');
});
