import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Browsers that compete for two cores turn short timers into false verdicts.
    fileParallelism: false,
    // Loading Playwright and Puppeteer anew for each file would cost half a minute.
    isolate: false,
    retry: 0,
    testTimeout: 30_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 15_000, interval: 25 } },
    setupFiles: ['support/hooks.ts'],
  },
});
