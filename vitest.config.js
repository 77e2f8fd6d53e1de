import { defineConfig } from 'vitest/config';
import { webAssemblyFromC } from './scripts/webassembly.js';

export default defineConfig({
  plugins: [webAssemblyFromC()],
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: 'tests/support/global-setup.ts',
    setupFiles: 'tests/support/seed.ts',
    // Real compilers run here. The limits only catch a hang; no test measures speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
    // Optimising the embedded LLVM costs more than all the work that a test gives it.
    execArgv: ['--liftoff-only'],
    // Nothing is mocked, so the files of one worker can share the modules that it has loaded.
    isolate: false,
    // Lists each test, so that one which is skipped is named with the tool that it lacks.
    reporters: ['verbose'],
  },
});
