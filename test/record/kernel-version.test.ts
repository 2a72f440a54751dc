import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { codeVersion } from '../../src/record/kernel-version.js';
import { scratchDirectory } from './flight.js';

function sampleCode(newline = '\n') {
  const directory = scratchDirectory();
  mkdirSync(join(directory, 'new'));
  const files = {
    'kernel.js': `import {${newline}  a,${newline}} from './new/a.js';${newline}import { z } from 'zod';`,
    'new/a.js': `import '../kernel.js';${newline}export * from '../b.js';`,
    'b.js': 'export const a = 1;',
    'unused.js': '',
  };
  for (const [name, code] of Object.entries(files)) writeFileSync(join(directory, name), code);
  return { directory, version: () => codeVersion(pathToFileURL(join(directory, 'kernel.js'))) };
}

it.each(['kernel.js', 'new/a.js', 'b.js'])('changes with %s, however the kernel reaches it', (name) => {
  const { directory, version } = sampleCode();
  const before = version();
  appendFileSync(join(directory, name), ';');
  expect(version()).not.toBe(before);
});

it('does not change with the folder, the line endings or code that the kernel does not use', () => {
  const other = sampleCode('\r\n');
  appendFileSync(join(other.directory, 'unused.js'), ';');
  expect(other.version()).toBe(sampleCode().version());
});
