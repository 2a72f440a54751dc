// Bundles the page into dist/, for `npm run build`.
import { build } from 'esbuild';

const PAGE = 'src/service/console/page';

await build({
  entryPoints: [
    ...['index.html', 'icon.svg', 'main.tsx', 'style.css'].map((file) => `${PAGE}/${file}`),
    // Preact is inside the bundle, so its licence ships beside it.
    { in: 'node_modules/preact/LICENSE', out: 'LICENSE.preact' },
  ],
  entryNames: '[name]',
  loader: { '.html': 'copy', '.svg': 'copy', '': 'copy' },
  outdir: 'dist/service/console/page',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  logLevel: 'warning',
});
