import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';
import { importRules } from './lint/imports.js';

const PURE = ['geometry', 'schema', 'kernel'];
const INEXACT_MATH = ['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2', 'exp', 'log', 'pow'];

export default defineConfig(
  { ignores: ['dist/', 'logs/', 'src/**/generated/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: [
      'src/**/*.{ts,tsx}',
      'generate/*.ts',
      'hil/**/*.ts',
      'bench/**/*.ts',
      'examples/*.ts',
      'soak/**/*.ts',
    ],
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
  {
    files: ['src/**/*.{ts,tsx}'],
    plugins: { imports: { rules: importRules } },
    rules: { 'imports/layers': 'error', 'imports/no-circle': 'error' },
  },
  {
    files: ['src/kernel/**/*.ts'],
    ignores: ['src/kernel/control/tell.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "AssignmentExpression[left.property.name='supervisor']",
          message: 'Ask the supervisor through control/tell.ts.',
        },
        {
          selector: 'BinaryExpression > Literal[value=/^(px4|ardupilot)$/]',
          message: 'What differs between autopilots belongs in the Autopilot interface.',
        },
      ],
    },
  },
  {
    files: PURE.map((folder) => `src/${folder}/**/*.ts`),
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^node:|^node-mavlink$', message: 'The kernel does no I/O.' }] },
      ],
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
