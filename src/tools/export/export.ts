import { repairedMcap } from '../../record/repair.js';
import { isBeingRecorded } from '../../runtime/daemon/open-record.js';
import { UsageError } from '../../schema/usage-error.js';
import type { LogReport } from '../../verify/report.js';
import { verifyLog } from '../../verify/verify.js';
import { csvOf } from './csv.js';
import { foxgloveLogOf } from './foxglove/foxglove.js';
import { ghostLogOf } from './ghost.js';
import { chooseOutput, writeWhole } from './output-file.js';
import { tlogOf } from './tlog.js';

interface Exporter {
  /** Follows the input's name when `--out` is a folder. */
  suffix: string;
  parts: (path: string, source: LogReport, isOpen: boolean) => AsyncIterable<Uint8Array | string>;
}

const EXPORTERS = {
  mcap: {
    suffix: '.repaired.mcap',
    parts: (path, _source, isOpen) => repairedMcap(path, isOpen ? 'open' : 'cut'),
  },
  tlog: { suffix: '.tlog', parts: tlogOf },
  csv: { suffix: '.csv', parts: csvOf },
  foxglove: { suffix: '.foxglove.mcap', parts: foxgloveLogOf },
  ghost: { suffix: '.ghost.mcap', parts: ghostLogOf },
} satisfies Record<string, Exporter>;

export type Format = keyof typeof EXPORTERS;

export function chooseFormat(given: string): Format {
  const formats = Object.keys(EXPORTERS) as Format[];
  const format = formats.find((each) => each === given);
  if (format) return format;
  throw new UsageError(`unknown --format ${JSON.stringify(given)}; choose one of: ${formats.join(', ')}`);
}

/** Resolves to the file written, and to the verdicts on the input, which not every format can carry. */
export async function exportLog(
  input: string,
  format: Format,
  out: string,
): Promise<{ path: string; source: LogReport; isOpen: boolean }> {
  const { suffix, parts }: Exporter = EXPORTERS[format];
  const path = await chooseOutput(input, out, suffix);
  const isLive = await isBeingRecorded(input);
  const source = await verifyLog(input);
  const isOpen = isLive && source.truncated;
  const approve = async (draft: string) => {
    if (!looksSounder(await verifyLog(draft), source)) return;
    throw new UsageError(
      `cannot repair ${input}: the copy would hide what baudguard verify finds wrong with it`,
    );
  };
  await writeWhole(path, parts(input, source, isOpen), format === 'mcap' ? approve : undefined);
  return { path, source, isOpen };
}

function looksSounder(copy: LogReport, source: LogReport): boolean {
  return (
    (copy.complete && !source.complete) ||
    (copy.sealed !== 'broken' && source.sealed === 'broken') ||
    (copy.verdict !== 'violated' && source.verdict === 'violated') ||
    (copy.verdict === 'holds' && source.verdict !== 'holds')
  );
}
