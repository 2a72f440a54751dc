import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PAGE, readInstallPage } from '../../hil/service/install-page.js';

const page = readFileSync(PAGE, 'utf8');

describe('the install page', () => {
  test('has a step of hil/service for each command, and installs in its own order', () => {
    expect(readInstallPage(page).install).toMatch(/^sudo npm install .*\ncd .*\n(sudo install .*\n)+sync\b/);
  });

  test.each(['\n```sh\nsudo reboot\n```\n', '\nThen run `sudo reboot`.\n'])(
    'may gain no command unseen: %j',
    (more) => {
      expect(() => readInstallPage(page + more)).toThrow('no step of hil/service runs "sudo reboot"');
    },
  );

  test('may lose no step unseen', () => {
    expect(() => readInstallPage(page.replace(/^sudo baudguard resume.*$/m, ''))).toThrow('"resume"');
  });
});

// The lock file is not in the package, and Debian's npm takes the newest version whatever Node that needs.
test('a dependency that would accept any later major version is pinned', () => {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const open = Object.values<{ dev?: boolean; dependencies?: Record<string, string> }>(packages)
    .filter(({ dev }) => !dev)
    .flatMap(({ dependencies = {} }) => Object.entries(dependencies))
    .filter(([name, range]) => /^(\*|latest|>[^<]*)$/.test(range) && !(name in packages[''].dependencies));
  expect(open).toEqual([]);
});
