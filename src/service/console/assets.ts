import { readFileSync } from 'node:fs';

export interface Asset {
  body: string;
  /** For the Content-Type header. */
  type: string;
}

/** Where `npm run build` bundles page/. The path is the same from src/service/console and from dist/service/console. */
const BUILT = new URL('../../../dist/service/console/page/', import.meta.url);

const FILES = [
  { path: '/', file: 'index.html', type: 'text/html' },
  { path: '/console.js', file: 'main.js', type: 'text/javascript' },
  { path: '/console.css', file: 'style.css', type: 'text/css' },
  { path: '/icon.svg', file: 'icon.svg', type: 'image/svg+xml' },
];

/** All of the console, by URL path, and the one script that is in the page itself. None holds a secret. */
export function loadConsoleAssets(): { files: ReadonlyMap<string, Asset>; inlineScript: string } {
  const files = new Map(
    FILES.map(({ path, file, type }) => [
      path,
      { body: readFileSync(new URL(file, BUILT), 'utf8'), type: `${type}; charset=utf-8` },
    ]),
  );
  const [, inlineScript = ''] = /<script>(.*?)<\/script>/s.exec(files.get('/')?.body ?? '') ?? [];
  // A browser hashes it with its line ends made plain.
  return { files, inlineScript: inlineScript.replaceAll('\r\n', '\n') };
}
