import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'electron-vite';
import { executableBin } from './scripts/executable-bin.js';
import { webAssemblyFromC } from './scripts/webassembly.js';

/** Lists the packages that are bundled, each with its licence. */
const LICENCES = { fileName: 'THIRD-PARTY-LICENCES.md' };

export default defineConfig({
  main: {
    plugins: [webAssemblyFromC(), executableBin('out/main/passlight.js')],
    build: {
      // The command line and its workers run on plain Node, which is older than Electron's.
      target: 'node20',
      license: LICENCES,
      // Loading these as hundreds of small files is most of a command's start-up.
      externalizeDeps: {
        exclude: [
          '@duckdb/node-api',
          'zod',
          'tinyglobby',
          'picomatch',
          'commander',
          'csv-stringify',
          'which',
          'hyparquet-writer',
          'cli-progress',
          'entities',
          'env-paths',
          'shlex',
          'lru-cache',
          'p-limit',
          'flatqueue',
          '@exodus/bytes',
          'diff',
          'string-width',
        ],
      },
      rollupOptions: {
        input: {
          index: 'src/main/index.ts',
          passlight: 'src/main/cli/passlight.ts',
          worker: 'src/main/record/collectors/worker.ts',
          'import-worker': 'src/main/import/readers/worker.ts',
        },
        // Compiling the kernels is slow, and their cache makes that rare.
        checks: { bundlerTimings: false },
        // platform/installation.ts finds the package from its own depth, so chunks stay beside the entries.
        output: { chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
  preload: {
    // A sandboxed preload must be CommonJS.
    build: { rollupOptions: { output: { format: 'cjs', entryFileNames: '[name].cjs' } } },
  },
  renderer: {
    plugins: [vue()],
    // The content security policy allows no data: URLs.
    build: { assetsInlineLimit: 0, minify: true, license: LICENCES, chunkSizeWarningLimit: 1200 },
  },
});
