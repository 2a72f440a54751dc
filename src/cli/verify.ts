import { describeVerdict } from '../verify/describe.js';
import { checkOptions } from '../verify/options.js';
import { EXIT_CODES } from '../verify/report.js';
import { verifyLog } from '../verify/verify.js';

export interface VerifyFlags {
  minOutcomes?: string;
  downgradeThreshold?: string;
  maxHistory?: string;
  maxFireFraction?: string;
  compat?: string;
  publicKey?: string;
  json?: boolean;
}

/** Anything else stays text, and is refused as such: `Number` would read '' as 0. */
const numberIn = (text: string | undefined) =>
  text !== undefined && /^(\d+\.?\d*|\.\d+)(e-?\d+)?$/.test(text) ? Number(text) : text;

const asFlag = (name: string) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** `baudguard verify`. Resolves to the exit code. */
export async function runVerify(file: string, flags: VerifyFlags): Promise<number> {
  const options: unknown = {
    minOutcomes: numberIn(flags.minOutcomes),
    downgradeThreshold: numberIn(flags.downgradeThreshold),
    maxHistory: numberIn(flags.maxHistory),
    maxFireFraction: numberIn(flags.maxFireFraction),
    compat: flags.compat,
    publicKey: flags.publicKey,
  };
  checkOptions(options, asFlag);
  const report = await verifyLog(file, options);
  const text = flags.json ? JSON.stringify(report, undefined, 2) : describeVerdict(report);
  // A pipe takes a long report in parts, and exiting before the last one would cut it.
  await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  return EXIT_CODES[report.verdict];
}
