import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{unit,integration,system}/**/*.test.ts'],
    testTimeout: 120_000,
    setupFiles: ['test/support/environment.ts'],
  },
});
