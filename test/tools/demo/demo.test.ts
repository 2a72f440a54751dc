import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { runDemo, type DemoFlags } from '../../../src/cli/demo.js';
import { Timeline } from '../../../src/tools/demo/timeline.js';
import { UsageError } from '../../../src/schema/usage-error.js';
import { AUTOPILOT_NAMES } from '../../../src/sim/simulated-vehicle.js';
import { verifyBaud } from '../../../src/verify/verify.js';

const scratch = mkdtempSync(join(tmpdir(), 'baudguard-demo-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function demo(flags: DemoFlags) {
  const logDir = mkdtempSync(join(scratch, 'logs-'));
  let text = '';
  const code = await runDemo(
    { fast: true, logDir, ...flags },
    new Timeline({ write: (more) => (text += more) }),
  );
  const figure = (pattern: RegExp) => Number(pattern.exec(text)?.[1]);
  return { code, text, figure, logPath: join(logDir, readdirSync(logDir)[0] ?? '') };
}

describe.each(AUTOPILOT_NAMES)('the demo on %s', (autopilot) => {
  it.each([undefined, 'gps-jump'])('holds, lands and verifies in the scenario %s', async (scenario) => {
    const { code, text, figure, logPath } = await demo({ autopilot, scenario });
    expect(code).toBe(0);
    expect(text).toMatch(/lifts off.* fault .* guard +hold.* touches down.*BAUD-v2: HOLDS/s);
    expect(figure(/began ([\d.]+) s after the fault/)).toBeLessThan(1);
    expect(figure(/height within ([\d.]+) m/)).toBeLessThan(3);
    expect(figure(/heading within ([\d.]+)°/)).toBeLessThan(10);
    expect(figure(/sinking at ([\d.]+) m/)).toBeLessThan(1);
    expect(text).toContain(logPath);
    expect((await verifyBaud(logPath)).cycles_precondition_held).toBeGreaterThan(0);
  });

  it('gives the vehicle back after a dropout', async () => {
    const { text } = await demo({ autopilot, scenario: 'gps-dropout' });
    expect(text).toMatch(/guard +hold.* guard +recovered.* agent +asks to land.* disarmed.*BAUD-v2: HOLDS/s);
    expect(text).not.toContain('latched');
  });

  it('neither holds nor refuses in a healthy flight', async () => {
    const { text } = await demo({ autopilot, scenario: 'nominal' });
    expect(text).toMatch(/never held.* 0 refused.*touched down.*BAUD-v2: HOLDS/s);
    expect(text).toMatch(/contract.*take off.* accepted.* rejected.*"mast"; take a route around it/s);
  });

  it('ends an escalation by itself on virtual time, and flies the override', async () => {
    const { code, text } = await demo({ autopilot, scenario: 'escalation' });
    expect(code).toBe(0);
    expect(text).toMatch(/escalated.*scripted-operator rules OVERRIDE.*check passes.* done.* disarmed/s);
  });
});

describe('the demo', () => {
  it('does the job on a site, and comes home on a low battery', async () => {
    const { code, text, figure } = await demo({ scenario: 'survey' });
    expect(code).toBe(0);
    expect(text).toMatch(
      /battery 25%, returning home.*vehicle kept .* 20 photos of 20 .*down [01] m from its start/s,
    );
    expect(figure(/within ([\d.]+) m of their places/)).toBeLessThan(2);
  });

  it.each([
    [{ autopilot: 'inav' }, /"inav".*px4, ardupilot/],
    [{ scenario: 'constructor' }, /"constructor".*gps-loss/],
    [{ logDir: '' }, /--log-dir/],
    [{ logDir: join(import.meta.filename, 'logs') }, /cannot write/],
  ])('names the mistake in %o', async (flags, message) => {
    const error: unknown = await demo(flags).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(String(error)).toMatch(message);
  });
});
