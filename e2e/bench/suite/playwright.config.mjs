// Ordinary suites, which know nothing of tabhold. rows/contexts.ts runs them.

import { defineConfig } from '@playwright/test';

export default defineConfig({
  testMatch: '*.tests.mjs',
  outputDir: process.env.RESULTS,
  fullyParallel: true,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    baseURL: process.env.SITE,
    trace: 'retain-on-failure',
    launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS ?? '{}'),
  },
});
