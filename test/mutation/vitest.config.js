// `npm run mutate`. Every mutant is compiled in at once and switched on in turn, so the code loads only once.
import { defineConfig } from 'vitest/config';
import { instrument } from './instrument.js';

const MUTATED =
  /src\/kernel\/(gate\/(gate|facts|motion-bar|stream-rates|allow-list\/.*)|supervisor\/.*|contracts\/(verdict|permissions))\.ts$/;

const mutants = {
  name: 'mutants',
  enforce: 'pre',
  transform(code, path) {
    if (MUTATED.test(path)) return instrument(code, path.replace(/.*src\/kernel\//, ''));
    const collector = JSON.stringify(`${import.meta.dirname}/collect.ts`);
    return path.endsWith('.test.ts') ? code.replace("from 'vitest'", `from ${collector}`) : undefined;
  },
};

export default defineConfig({
  plugins: [mutants],
  test: { include: ['test/mutation/run.ts'], testTimeout: 3_600_000 },
});
