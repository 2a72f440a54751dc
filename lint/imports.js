// Lint rules that hold the shape of src/: which folder may import which, and that no import leads back.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import ts from 'typescript';

const SOURCE = resolve(import.meta.dirname, '../src');
const LEAVES = ['geometry/', 'schema/'];
const MAVLINK = [...LEAVES, 'kernel/mavlink/'];
const ERROR_TEXT = 'record/error-text.ts';

/** What each folder may import beside itself. The first that fits counts, and the programs may import any. */
const MAY_IMPORT = Object.entries({
  'geometry/': [],
  'schema/': [],
  'kernel/mavlink/': LEAVES,
  'kernel/vehicle/': MAVLINK,
  'kernel/detection/': LEAVES,
  'kernel/governance/': LEAVES,
  'kernel/supervisor/': ['schema/', 'kernel/vehicle/'],
  'kernel/': LEAVES,
  'record/': [...MAVLINK, 'runtime/threads/child.ts'],
  'runtime/links/': [...MAVLINK, ERROR_TEXT],
  'runtime/signing/': [...MAVLINK, 'kernel/vehicle/', 'record/keys.ts', ERROR_TEXT],
  'runtime/threads/': LEAVES,
  'wording/': [...LEAVES, 'kernel/', 'record/entries.ts'],
  'service/ledger/': [...LEAVES, 'wording/', 'runtime/threads/', ERROR_TEXT],
  'service/tiles/': ['runtime/threads/', ERROR_TEXT],
  'service/api/': [
    ...[...LEAVES, 'runtime/threads/', 'runtime/links/address.ts', ERROR_TEXT],
    ...['service/ledger/', 'service/tiles/', 'service/console/assets.ts'],
  ],
  'service/client/': ['schema/'],
  'service/mcp/': ['schema/', 'service/client/'],
  'service/console/': [...LEAVES, 'wording/'],
  'tools/flight-logs/': MAVLINK,
  'verify/': [
    ...LEAVES,
    'record/',
    ...['codec', 'dialect', 'frame'].map((name) => `kernel/mavlink/${name}.ts`),
  ],
  'sim/': ['geometry/'],
});

/** Each file of ours that a text imports, types included, and where in the text it does. */
function importsIn(file, text) {
  return ts.preProcessFile(text).importedFiles.flatMap(({ fileName, pos }) => {
    if (!fileName.startsWith('.')) return [];
    const stem = join(dirname(file), fileName.replace(/\.js$/, ''));
    const path = [`${stem}.ts`, `${stem}.tsx`].find(existsSync);
    return path ? [{ path, pos }] : [];
  });
}

const graph = new Map();

/** The shortest chain of imports from one file to another, if there is one. */
function chain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, way] of chains) {
    if (file === to) return way;
    if (!graph.has(file)) graph.set(file, importsIn(file, readFileSync(file, 'utf8')));
    for (const { path } of graph.get(file)) if (!chains.has(path)) chains.set(path, [...way, path]);
  }
  return undefined;
}

const nameOf = (path) => relative(SOURCE, path).replaceAll('\\', '/');

/** `faultIn(file, imported)` gives a message, or nothing. */
const ruleOn = (faultIn) => ({
  create: (context) => ({
    Program() {
      const { filename, sourceCode } = context;
      for (const { path, pos } of importsIn(filename, sourceCode.text)) {
        const message = faultIn(filename, path);
        if (message) context.report({ loc: sourceCode.getLocFromIndex(pos), message });
      }
    },
  }),
});

export const importRules = {
  layers: ruleOn((file, imported) => {
    const [folder, allowed] = MAY_IMPORT.find(([each]) => nameOf(file).startsWith(each)) ?? [''];
    if ([folder, ...(allowed ?? [])].some((each) => nameOf(imported).startsWith(each))) return undefined;
    return `${folder} may import only: ${allowed.join(', ') || 'nothing'}.`;
  }),

  'no-circle': ruleOn((file, imported) => {
    const way = chain(imported, file);
    return way && `This import leads back: ${way.map(nameOf).join(' > ')}.`;
  }),
};
