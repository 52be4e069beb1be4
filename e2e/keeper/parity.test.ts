import { afterAll, beforeAll, describe, expect } from 'vitest';
import { testPlaywrightParity, testPuppeteerParity } from '../parity/parity.ts';
import { inputScenarios } from '../parity/playwright/input.ts';
import { SOAK } from '../support/soak.ts';
import { type Rig, startRig } from './rig.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

describe.each([
  { name: 'isolated, with the link cut at random', seed: 1, options: { isolated: true } },
  { name: 'with pipelined input and the link cut at random', seed: 2, options: { pipelineInput: true } },
  ...(SOAK ? [{ name: 'with read-ahead at work and the link cut at random', seed: 3, options: {}, isSlow: true }] : []),
])('$name', ({ seed, options, isSlow }) => {
  let session;
  let resumesBefore: number;

  beforeAll(async () => {
    session = await rig.session(options);
    const { link } = await rig.browser(session);
    expect(link).toMatchObject({ mode: 'keeper', notice: null });
    resumesBefore = link.resumes;
    // Read-ahead needs a round trip of 10 ms, which is measured anew after each cut.
    if (isSlow) rig.link.shape({ delayMs: 6 });
    rig.link.cutRandomly({ seed, everyMs: [50, SOAK ? 500 : 800] });
  });

  afterAll(async () => {
    await rig.link.restore();
    await rig.reaches(session, 'ready');
    expect((await rig.browser(session)).link.resumes).toBeGreaterThan(resumesBefore);
    const { readAhead } = (await rig.tabhold.status()).sessions.find(({ id }) => id === session.id);
    if (isSlow) expect(readAhead.hits).toBeGreaterThan(50);
    expect(await rig.tabhold.events('link.reattached')).toEqual([]);
  });

  // Outside the soak, pipelining is tried on the scenarios about input alone.
  const only = options.pipelineInput && !SOAK ? inputScenarios : undefined;
  describe('Playwright', () => testPlaywrightParity(() => session.cdpUrl, { only }));
  if (!only) describe('Puppeteer', () => testPuppeteerParity(() => session.cdpUrl));
});
