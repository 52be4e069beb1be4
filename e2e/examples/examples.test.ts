import { expect, test } from 'vitest';
import { scratchFolder } from '../support/cleanup.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';
import { processesUsing } from '../support/sweep.js';
import { createTabhold } from '../support/tabhold.ts';

async function runExample(name, args, env = {}) {
  const { code, stdout, stderr } = await new Program([process.execPath, repoPath(`examples/${name}`), ...args], { env })
    .done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout.trim().split('\n');
}

test('the Playwright and Puppeteer examples take turns on one session', async () => {
  const { cdpUrl } = await (await createTabhold()).newSession();

  expect(await runExample('playwright.mjs', [cdpUrl])).toEqual(['Clicks so far: 1']);
  expect((await runExample('puppeteer.mjs', [cdpUrl])).sort()).toEqual(['Tab: Counter', 'Tab: Hello, Puppeteer']);
  expect(await runExample('playwright.mjs', [cdpUrl])).toEqual(['Clicks so far: 2']);
});

test.runIf(SOAK)(
  'in the demo, a cut stops the straight client, while through tabhold every click lands once, also in silence',
  async () => {
    const folder = scratchFolder();
    const env = { TMPDIR: folder, TABHOLD_CHROMIUM: process.env.TABHOLD_CHROMIUM };

    const rows = (await runExample('cut-the-link.mjs', [], env)).slice(1).map((line) => line.split(/ {2,}/));

    const clicks = Array.from({ length: 20 }, (_, index) => `clicked ${index + 1}`);
    expect(rows.map(([straight]) => straight)).toEqual(
      clicks.map((click, index) => (index < 4 ? click : 'connection lost')),
    );
    expect(rows.map(([, held]) => held)).toEqual(clicks);
    expect(rows[12][2]).toContain('goes silent');
    await expect.poll(() => processesUsing(folder)).toEqual([]);
  },
  60_000,
);
