// A Markdown file of a benchmark's full results.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from '../src/schema/usage-error.js';

const TITLE = '# Results of';

/** Call it before the flights. It lets earlier results be replaced, and nothing else. */
export function requireResultsFile(path: string, flag: string): void {
  if (!existsSync(dirname(path))) throw new UsageError(`${flag}: the folder of ${path} does not exist`);
  if (!existsSync(path)) return;
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch {
    throw new UsageError(`${flag}: cannot read ${path}`);
  }
  if (text !== '' && !text.startsWith(TITLE))
    throw new UsageError(`${flag}: ${path} exists, and does not hold earlier results; name another file`);
}

export function writeResults(path: string, command: string, paragraphs: readonly string[]): void {
  writeFileSync(path, `${[`${TITLE} \`${command}\``, ...paragraphs].join('\n\n')}\n`);
}

export function markdownTable(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  return [heads, heads.map(() => '-'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
