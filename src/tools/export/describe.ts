import type { LogReport } from '../../verify/report.js';
import type { Format } from './export.js';

const KEPT: Record<Format, string> = {
  mcap: 'The copy opens in any MCAP reader, and baudguard verify still finds this in it.',
  tlog: 'A tlog cannot show this: keep the record.',
  csv: 'The table has what could be read. It is no evidence: keep the record.',
  foxglove: 'The export has what could be read. It is no evidence: keep the record.',
  ghost: "Ghost's verifier may not see this: keep the record.",
};

/** What a person must know about the input before passing its export on. Empty for a sound record. */
export function cautions(source: LogReport, format: Format, isOpen = false): string[] {
  const lines = source.doubts.map(({ message, count }) =>
    count > 1 ? `${message} (and ${count - 1} more)` : message,
  );
  if (isOpen) lines.unshift('the record is still being written, so this is only its part so far');
  else if (source.truncated)
    lines.unshift('the record is cut at its end; whatever came after its last whole chunk is lost');
  if (source.seal.first_break) lines.unshift(`the seal is broken: ${source.seal.first_break.message}`);
  else if (source.verdict === 'violated')
    lines.unshift('the record breaks a rule; baudguard verify says which');
  if (lines.length === 0) return [];
  return [...lines.map((line) => `${line.charAt(0).toUpperCase()}${line.slice(1)}.`), KEPT[format]];
}

/** Ghost's verifier knows only the first version. */
export function versionNote({ baud_version: version }: LogReport): string {
  return version === 'BAUD-v1'
    ? "This flight is BAUD-v1, which Ghost's verifier checks."
    : "This flight is BAUD-v2, as a default flight is. Ghost's verifier checks BAUD-v1, and calls a hold that leans or descends a violation; fly with `hold: level` for it.";
}
