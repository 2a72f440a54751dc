import { basename } from 'node:path';
import { chooseOutput, writeWhole } from '../tools/export/output-file.js';
import { FlightSummary } from '../tools/report/summary.js';
import { reportPage } from '../tools/report/page/page.js';
import { headline } from '../tools/report/page/verdict-section.js';
import { verifyLog } from '../verify/verify.js';

/** `baudguard report`. Resolves to the exit code, which is 0 for any verdict: the page tells that. */
export async function runReport(file: string, flags: { out: string; publicKey?: string }): Promise<number> {
  const path = await chooseOutput(file, flags.out, '.html');
  const verdicts = await verifyLog(file, { publicKey: flags.publicKey });
  const flight = await FlightSummary.read(file);
  await writeWhole(path, [reportPage(flight, verdicts, basename(file))]);
  process.stdout.write(`Wrote ${path}\n${headline(verdicts)}.\n`);
  return 0;
}
