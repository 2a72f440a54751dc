import { readdirSync, readFileSync } from 'node:fs';

export const read = (path: string) => readFileSync(path, 'utf8');

export const MANUAL = [
  'README.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

/** The commands of a page's `sh` blocks, in order, each on one line and without its comment. */
export const commandsOf = (page: string): string[] =>
  [...read(page).matchAll(/^```sh\n(.*?)\n```$/gms)]
    .flatMap(([, block]) => block.replace(/\\\n\s*/g, '').split('\n'))
    .map((line) => line.replace(/\s+# .*/, ''));
