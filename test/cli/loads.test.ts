import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startGuard } from '../runtime/daemon/guard-process.js';
import { scratchFolder } from '../runtime/links/far-ends.js';

it("loads no dialect, schema library, parser, database or server into the guard's process", async () => {
  const folder = scratchFolder();
  const coverage = join(folder, 'coverage');
  writeFileSync(join(folder, 'quad.yaml'), 'version: 1\nsigmas: { gps_position: 0.4 }');
  writeFileSync(join(folder, 'guard.yaml'), 'http: 0\nprofile: quad.yaml');
  const flags = ['--config', 'guard.yaml', '--autopilot', 'udpin://127.0.0.1:0'];
  const guard = await startGuard(flags, folder, { env: { NODE_V8_COVERAGE: coverage } });
  expect(await guard.stop()).toBe(0);

  const scripts = readdirSync(coverage)
    .filter((name) => name.startsWith(`coverage-${guard.pid}-`))
    .flatMap((name) => JSON.parse(readFileSync(join(coverage, name), 'utf8')).result.map(({ url }) => url));
  expect(scripts).toContainEqual(expect.stringContaining('kernel/kernel.js'));
  const banned = /node_modules\/(zod|yaml|mavlink-mappings|node-mavlink|@?hono|@foxglove|@mcap|libsql)\//;
  const served = /dist\/service\/(?!.*protocol\.js)/;
  expect(scripts.filter((url) => banned.test(url) || served.test(url))).toEqual([]);
});

it("has a config read for it from a shell's pipe, and names that in a mistake", () => {
  const command = `"$0" dist/cli/main.js run --config <(echo 'falback: land')`;
  const { status, stderr } = spawnSync('bash', ['-c', command, process.execPath], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/ \/dev\/fd\/\d\d:1: falback is not a setting/),
  ]);
});
