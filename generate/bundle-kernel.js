// Puts the kernel's two hundred modules into dist/kernel/kernel.js, for `npm run build`. That takes 3 MB off the
// guard, and shortens a restart. The MAVLink tables stay out, since the links load them too.
import { join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const KERNEL = resolve('src/kernel');

const leaveMavlinkOut = (bundler) =>
  bundler.onResolve({ filter: /\/mavlink\// }, ({ resolveDir, path }) => ({
    path: `./${relative(KERNEL, join(resolveDir, path))}`,
    external: true,
  }));

await build({
  entryPoints: ['src/kernel/kernel.ts'],
  outfile: 'dist/kernel/kernel.js',
  bundle: true,
  format: 'esm',
  target: 'es2023',
  packages: 'external',
  plugins: [{ name: 'leave-mavlink-out', setup: leaveMavlinkOut }],
  logLevel: 'warning',
});
