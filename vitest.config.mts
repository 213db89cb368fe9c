import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{unit,integration,system}/**/*.test.ts'],
    testTimeout: 120_000,
    // Removing a scratch folder that holds an install can take longer than the default of 10 seconds.
    hookTimeout: 120_000,
    // The default leaves one of two cores idle, and most tests wait on a child process.
    maxWorkers: '100%',
    globalSetup: ['test/support/find-sandbox.ts'],
    setupFiles: ['test/support/environment.ts'],
  },
});
