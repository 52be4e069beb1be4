// Nothing here knows of tabhold.

import { defineConfig } from '@playwright/test';

const url = `http://localhost:${process.env.PORT ?? 3000}`;

export default defineConfig({
  testDir: 'tests',
  webServer: { command: 'node server.mjs', url, reuseExistingServer: true },
  use: {
    baseURL: url,
    viewport: { width: 640, height: 560 },
    screenshot: 'only-on-failure',
    trace: 'retain-on-failure',
    video: 'retain-on-failure',
  },
});
