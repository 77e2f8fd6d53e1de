import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import vue from 'eslint-plugin-vue';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of src/main that each may import. All may import src/shared. */
const MAIN_LAYERS = {
  platform: [],
  kernels: [],
  formats: ['kernels'],
  project: ['platform', 'formats'],
  session: ['platform', 'kernels', 'formats'],
  toolchains: ['platform', 'kernels', 'formats', 'session'],
  replay: ['platform', 'session', 'toolchains'],
  profilers: ['platform', 'formats', 'session'],
  jobs: ['platform', 'session'],
  compile: [
    'platform',
    'kernels',
    'formats',
    'project',
    'session',
    'toolchains',
    'replay',
    'profilers',
    'jobs',
  ],
  record: [
    'platform',
    'formats',
    'project',
    'session',
    'toolchains',
    'replay',
    'profilers',
    'jobs',
    'compile',
  ],
  investigate: [
    'platform',
    'formats',
    'analysis',
    'import',
    'profilers',
    'project',
    'session',
    'toolchains',
    'replay',
    'jobs',
    'compile',
    'record',
  ],
  import: ['platform', 'kernels', 'formats', 'project', 'session', 'toolchains', 'jobs', 'record'],
  analysis: ['platform', 'session'],
  source: ['platform', 'project', 'session', 'analysis'],
  report: ['platform', 'session', 'analysis'],
  workbench: [
    'platform',
    'project',
    'session',
    'toolchains',
    'jobs',
    'compile',
    'record',
    'investigate',
    'import',
    'analysis',
    'source',
    'report',
  ],
  server: ['platform', 'workbench'],
  desktop: ['platform', 'workbench'],
  cli: [
    'platform',
    'project',
    'session',
    'toolchains',
    'profilers',
    'jobs',
    'compile',
    'record',
    'import',
    'analysis',
    'report',
    'workbench',
    'server',
  ],
};

const outside = (...folders) => ({
  regex: `^(\\.\\./)+(main/)?(${folders.join('|')})(/|$)`,
  message: 'This layer may not import that one: see docs/architecture.md.',
});
const ELECTRON = { regex: '^electron(/|$)', message: 'Only desktop/ and the preload import Electron.' };
const NODE = { regex: '^(node:|@duckdb/)', message: 'This layer runs without Node.' };
const PAGE = { regex: '^(vue|pinia|echarts)(/|$)', message: 'Only the renderer has a page.' };

const layer = (folder, patterns) => ({
  files: [`src/${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const layers = [
  layer('shared', [ELECTRON, NODE, PAGE, outside('main', 'preload', 'renderer')]),
  layer('renderer', [ELECTRON, NODE, outside('main', 'preload')]),
  layer('preload', [NODE, PAGE, outside('main', 'renderer')]),
  ...Object.entries(MAIN_LAYERS).map(([name, allowed]) => {
    const forbidden = Object.keys(MAIN_LAYERS).filter((other) => other !== name && !allowed.includes(other));
    return layer(`main/${name}`, [
      PAGE,
      outside('preload', 'renderer', ...forbidden),
      ...(name === 'desktop' ? [] : [ELECTRON]),
    ]);
  }),
];

export default defineConfig(
  // A build that runs meanwhile has its configuration in such a file for a moment.
  { ignores: ['out/', 'dist/', '*.config.ts.*.mjs'] },
  js.configs.recommended,
  typescript.configs.recommended,
  vue.configs['flat/recommended'],
  vue.configs['no-layout-rules'],
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['**/*.vue'],
    languageOptions: { parserOptions: { parser: typescript.parser } },
    rules: { 'vue/no-v-html': 'error', 'vue/require-default-prop': 'off' },
  },
  {
    files: ['src/**/*.{ts,vue}'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['src/{main,preload,shared}/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { project: './tsconfig.main.json', tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'AbortSignal', property: 'timeout', message: 'Use platform/deadline.ts.' },
      ],
    },
  },
  layers,
);
