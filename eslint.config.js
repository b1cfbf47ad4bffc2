import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import globals from 'globals';

export default [
  js.configs.recommended,
  stylistic.configs.customize({ semi: true, braceStyle: '1tbs', jsx: false }),
  {
    languageOptions: { globals: globals.browser },
    rules: {
      '@stylistic/max-len': ['error', 100],
      'eqeqeq': 'error',
      'no-shadow': 'error',
      'prefer-const': ['error', { destructuring: 'all' }],
      // Names come from users' files, and must never be parsed as markup.
      'no-restricted-properties': ['error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(property => ({ property }))],
    },
  },
];
