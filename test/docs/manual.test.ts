import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ERROR_STATUS, ROUTES } from '../../src/schema/api.js';
import { agentSchema, contractSchema } from '../../src/schema/contract.js';
import { reasonSchema } from '../../src/schema/flow.js';
import { PREDICTIONS, TOPIC_SCHEMAS } from '../../src/schema/records.js';
import { MANUAL, read } from './pages.js';

const MAX_WORDS = 18_000;
const CODE_FOLDERS = ['src', 'config', 'systemd', 'examples', 'hil', 'bench', 'soak'];

const prose = (page: string) => read(page).replace(/^```.*?^```$/gms, '');

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function resolves(target: string): boolean {
  const [path, anchor] = target.split('#');
  return existsSync(path) && (anchor === undefined || anchorsOf(path).includes(anchor));
}

it.each([...MANUAL, 'CHANGELOG.md'])('%s links only to files and headings that exist', (page) => {
  const targets = [...prose(page).matchAll(/\]\((?!https:)([^)]+)\)/g)].map(([, target]) =>
    target.startsWith('#') ? page + target : join(dirname(page), target),
  );
  expect(targets.filter((target) => !resolves(target))).toEqual([]);
});

it('has every page that the code names', () => {
  const files = CODE_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }),
  );
  const named = files
    .filter((file) => file.isFile())
    .flatMap((file) => read(join(file.parentPath, file.name)).match(/\bdocs\/[\w-]+\.\w+(#[\w-]+)?/g) ?? []);
  expect(named).not.toEqual([]);
  expect(named.filter((target) => !resolves(target))).toEqual([]);
});

it('has every page in the README', () => {
  expect(MANUAL.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

it('stays short enough to finish', () => {
  expect(MANUAL.flatMap((page) => read(page).match(/\S+/g)).length).toBeLessThanOrEqual(MAX_WORDS);
});

it.each([
  ['route', 'reference', Object.values(ROUTES).map(({ path }) => path)],
  ['error code', 'reference', Object.keys(ERROR_STATUS)],
  ['reason code', 'reference', reasonSchema.shape.code.options],
  ['topic', 'reference', Object.keys(TOPIC_SCHEMAS)],
  ['check', 'reference', PREDICTIONS],
  ['key of a contract', 'contracts', Object.keys({ ...agentSchema.shape, ...contractSchema.shape })],
])('names every %s in docs/%s.md', (_kind, page, names) => {
  const words = [...prose(`docs/${page}.md`).matchAll(/`([^`]+)`/g)].flatMap(([, code]) => code.split(' '));
  expect(names.filter((name) => !words.includes(name))).toEqual([]);
});
