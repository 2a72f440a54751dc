import { describeVerdict } from '../verify/describe.js';
import { LOWEST, checkWholeNumber } from '../verify/options.js';
import { EXIT_CODES } from '../verify/report.js';
import { verifyLog } from '../verify/verify.js';

export interface VerifyFlags {
  minOutcomes?: string;
  downgradeThreshold?: string;
  maxHistory?: string;
  json?: boolean;
}

/** `baudguard verify`. Resolves to the exit code. */
export async function runVerify(file: string, flags: VerifyFlags): Promise<number> {
  const report = await verifyLog(file, {
    minOutcomes: parse('--min-outcomes', flags.minOutcomes, LOWEST.minOutcomes),
    downgradeThreshold: parse('--downgrade-threshold', flags.downgradeThreshold, LOWEST.downgradeThreshold),
    maxHistory: parse('--max-history', flags.maxHistory, LOWEST.maxHistory),
  });
  const text = flags.json ? JSON.stringify(report, undefined, 2) : describeVerdict(report);
  // A pipe takes a long report in parts, and exiting before the last one would cut it.
  await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  return EXIT_CODES[report.verdict];
}

function parse(flag: string, text: string | undefined, lowest: number): number | undefined {
  if (text === undefined) return undefined;
  return checkWholeNumber(flag, /^\d+$/.test(text) ? Number(text) : text, lowest);
}
