import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['build/', 'clients/js/dist/']),
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: globals.node } },
  {
    // These hand functions to a page to run.
    files: ['tests/e2e/browser/**/*.mjs'],
    languageOptions: { globals: globals.browser },
  },
  { files: ['clients/js/example/main.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: process.cwd() } },
  },
);
