import eslint from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'build', 'types', 'training/.venv', '.vscode-test'] },
  eslint.configs.recommended,
  {
    files: ['**/*.cjs'],
    languageOptions: { globals: { module: 'writable', require: 'readonly', process: 'readonly' } },
  },
  { files: ['examples/**/*.mjs'], languageOptions: { globals: { console: 'readonly', URL: 'readonly' } } },
  { files: ['test/**/*.ts', '*.mts'], extends: [tseslint.configs.recommended] },
  {
    files: ['{core,lab,server,extension,scripts}/**/*.ts', 'webview/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['{core,lab,server,extension,scripts}/**/*.ts'],
    ignores: ['core/support/atomic-file.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { name: 'node:fs/promises', importNames: ['rename'], message: 'Use renamePatiently, which Windows needs.' },
      ],
    },
  },
);
