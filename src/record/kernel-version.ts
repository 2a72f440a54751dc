// The kernel's version is a hash of its code, so nobody has to remember to raise it.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { extname } from 'node:path';

const { dependencies } = createRequire(import.meta.url)('../../package.json') as {
  dependencies: Partial<Record<string, string>>;
};

/** `.ts` when run from the sources, which then count as another version than their build. */
const EXTENSION = extname(new URL(import.meta.url).pathname);
const IMPORT = /^(?:(?:import|export)\b[^;'"]*\bfrom|import) ['"]([^'"]+)['"]/gm;
const PACKAGE_NAME = /^(?:@[^/]+\/)?[^/]+/;
const VERSION_DIGITS = 16;

/** Hashes a module, the modules that it imports in turn, and the pinned versions of the packages among them. */
export function codeVersion(entry: URL): string {
  const hash = createHash('sha256');
  const modules = new Set([entry.href]);
  for (const module of modules) {
    const code = readFileSync(new URL(module.replace(/\.js$/, EXTENSION)), 'utf8').replaceAll('\r\n', '\n');
    hash.update(code);
    for (const [, name = ''] of code.matchAll(IMPORT)) {
      if (name.startsWith('.')) modules.add(new URL(name, module).href);
      else hash.update(dependencies[PACKAGE_NAME.exec(name)?.[0] ?? ''] ?? '');
    }
  }
  return hash.digest('hex').slice(0, VERSION_DIGITS);
}

let version: string | undefined;

/** Read once: an upgrade changes the files, but not the kernel that is running. */
export function kernelVersion(): string {
  return (version ??= codeVersion(new URL('../kernel/kernel.js', import.meta.url)));
}
