import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const LEAVES = ['geometry', 'schema'];
const KERNEL = ['mavlink', 'vehicle', 'drift', 'governance', 'guard'];

/** The folders of src/ that each folder may import. The programs (cli, daemon, demo) may import any. */
const MAY_IMPORT = {
  geometry: [],
  schema: [],
  mavlink: LEAVES,
  vehicle: [...LEAVES, 'mavlink'],
  drift: LEAVES,
  governance: LEAVES,
  guard: [...LEAVES, ...KERNEL],
  links: [...LEAVES, 'mavlink', 'record/error-text.js'],
  'flight-logs': [...LEAVES, 'mavlink'],
  record: [...LEAVES, 'mavlink'],
  threads: LEAVES,
  ledger: [...LEAVES, 'threads', 'record/error-text.js'],
  api: [...LEAVES, 'threads', 'ledger', 'links/address.js', 'record/error-text.js', 'console/assets.js'],
  signing: [...LEAVES, 'mavlink', 'vehicle', 'record/keys.js', 'record/error-text.js'],
  verify: [...LEAVES, 'record', 'mavlink/codec.js', 'mavlink/dialect.js', 'mavlink/frame.js'],
  client: ['schema'],
  mcp: ['schema', 'client'],
  sim: ['geometry'],
  console: [...LEAVES, 'report/page', 'guard/limits'],
};

const PURE = [...LEAVES, ...KERNEL];
const INEXACT_MATH = ['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2', 'exp', 'log', 'pow'];

/** Rules for a folder's files at one depth, since a relative import's spelling depends on the depth. */
function layer(folder, depth) {
  const allowed = MAY_IMPORT[folder].map((name) => (name.endsWith('.js') ? name : `${name}/`));
  const patterns = [
    {
      regex: `^(\\.\\./){${depth + 1}}(?!${[`${folder}/`, ...allowed].join('|')})`,
      message: `${folder}/ may import only: ${allowed.join(', ') || 'nothing'}.`,
    },
  ];
  if (PURE.includes(folder)) {
    patterns.push({ regex: '^node:|^node-mavlink$', message: 'The kernel does no I/O.' });
  }
  return {
    files: [`src/${folder}/${'*/'.repeat(depth)}*.{ts,tsx}`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig(
  { ignores: ['dist/', 'logs/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['src/**/*.{ts,tsx}', 'hil/**/*.ts', 'bench/**/*.ts', 'examples/*.ts', 'soak/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  Object.keys(MAY_IMPORT).flatMap((folder) => [layer(folder, 0), layer(folder, 1)]),
  {
    files: PURE.map((folder) => `src/${folder}/**/*.ts`),
    rules: {
      'no-restricted-globals': ['error', 'Date', 'performance', 'process', 'setTimeout', 'setInterval'],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random', message: 'The kernel is deterministic.' },
        ...INEXACT_MATH.map((property) => ({
          object: 'Math',
          property,
          message: 'Its last bit differs between arm64 and x64. Use geometry/.',
        })),
      ],
    },
  },
);
