// Bundles the page into dist/, for `npm run build`.
import { build } from 'esbuild';

const PAGE = 'src/service/console/page';

await build({
  entryPoints: [
    ...['index.html', 'icon.svg', 'main.tsx', 'style.css'].map((file) => `${PAGE}/${file}`),
    // These are inside the bundle, so their licences ship beside it.
    ...['preact', 'leaflet'].map((name) => ({ in: `node_modules/${name}/LICENSE`, out: `LICENSE.${name}` })),
  ],
  entryNames: '[name]',
  // Leaflet's images are for controls and markers that the console does not use.
  loader: { '.html': 'copy', '.svg': 'copy', '': 'copy', '.png': 'empty' },
  outdir: 'dist/service/console/page',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  logLevel: 'warning',
});
