import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';

/** All that importing the built package's export would load. */
function importsOf(name: string): string[] {
  const { metafile } = buildSync({
    stdin: { contents: `export * from '${name}';`, resolveDir: '.' },
    ...{ bundle: true, write: false, metafile: true, platform: 'node', format: 'esm' },
    ...{ tsconfigRaw: '{}', external: ['zod', '@langchain/core'] },
  });
  return Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
}

it('exports a client that loads neither the daemon nor LangChain', () => {
  const others = importsOf('baudguard/client').filter(
    (path) => !/^(dist\/(service\/client|schema)\/|node:)/.test(path),
  );
  expect(new Set(others)).toEqual(new Set(['zod']));
  expect(importsOf('baudguard/langchain')).toContain('@langchain/core/tools');
});
