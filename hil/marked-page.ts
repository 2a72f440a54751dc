// A page of the docs whose results are generated.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { UsageError } from '../src/schema/usage-error.js';

const MARKED = /(<!-- results -->).*(<!-- end of results -->)/s;

export function requireMarks(path: string, flag: string): void {
  let page: string;
  try {
    page = readFileSync(path, 'utf8');
  } catch {
    throw new UsageError(`${flag}: cannot read ${path}`);
  }
  if (!MARKED.test(page))
    throw new UsageError(`${flag}: ${path} lacks <!-- results --> and <!-- end of results -->`);
}

export async function rewriteResults(path: string, paragraphs: readonly string[]): Promise<void> {
  const page = readFileSync(path, 'utf8').replace(MARKED, (_all, start: string, end: string) =>
    [start, ...paragraphs, end].join('\n\n'),
  );
  writeFileSync(path, await format(page, { ...(await resolveConfig(path)), parser: 'markdown' }));
}

export function markdownTable(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  return [heads, heads.map(() => '-'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
