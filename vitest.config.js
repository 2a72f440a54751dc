import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Tests run the build: it is what ships, and simulated flights take a third less time outside Vitest's loader.
  resolve: {
    alias: [
      { find: /^(?:\.\.\/)+src\/(?!service\/console\/page\/)/, replacement: `${import.meta.dirname}/dist/` },
    ],
  },
  test: {
    include: ['test/**/*.test.ts'],
    server: { deps: { external: [/\/dist\//] } },
    globalSetup: 'test/run-folder.ts',
    maxWorkers: '100%',
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
