import { Checks } from '../flight/checks.js';
import { nowS } from '../flight/clock.js';
import { describeChecks } from '../report.js';

export type Stages<Rig> = Record<string, (rig: Rig, check: Checks) => Promise<void>>;

/** Prints each stage's figures as it ends. A failed check goes on, and an error ends the trial. */
export async function runStages<Rig>(stages: Stages<Rig>, rig: Rig): Promise<boolean> {
  let passes = 0;
  for (const [name, stage] of Object.entries(stages)) {
    const [check, startS] = [new Checks(), nowS()];
    const error = await stage(rig, check).then(
      () => undefined,
      (thrown: unknown) => (thrown instanceof Error ? thrown.message : String(thrown)),
    );
    const passed = error === undefined && check.all.every((each) => each.passed);
    const title = `${passed ? 'PASS' : 'FAIL'} ${name} (${Math.round(nowS() - startS)} s)`;
    console.log([title, ...describeChecks(check.all, error), ''].join('\n'));
    if (error !== undefined) break;
    if (passed) passes++;
  }
  const total = Object.keys(stages).length;
  console.log(`${passes} of ${total} stages passed.`);
  return passes === total;
}
