// Stands in for vitest in the test files, so that their tests can be run again for each mutant.
export { expect } from 'vitest';

export const tests: (() => unknown)[] = [];

function withEach(declare) {
  const each = (rows) => (name, body) =>
    rows.forEach((row) => declare(name, () => body(...(Array.isArray(row) ? row : [row]))));
  return Object.assign(declare, { each });
}

export const describe = withEach((_name, body) => body());
export const it = withEach((_name, body) => tests.push(body));
