import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { connectToOwnServer, startOwnServer } from '../parity/own-server.ts';
import { playwrightScenarios, testPlaywrightParity } from '../parity/parity.ts';
import { assertionScenarios } from '../parity/playwright/assertions.ts';
import { failureScenarios } from '../parity/playwright/failures.ts';
import { SOAK } from '../support/soak.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

/** These try what an engine has in place of Node, which a client of CDP does not meet. */
const serverScenarios = [...assertionScenarios, ...failureScenarios];
const all = [...playwrightScenarios, ...serverScenarios];

// This runs none of tabhold: it shows that the expected values are Playwright's own.
describe.runIf(SOAK)("on Playwright's own server", () => {
  let url: string;
  beforeAll(async () => {
    url = await startOwnServer();
  });
  // That tab opens in the default context, which this server shows to no client.
  const except = ['a CDP session on the browser lists, opens and closes tabs'];
  testPlaywrightParity(() => url, { connect: connectToOwnServer, only: all, except });
});

describe('by connect', () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await startRig();
  });

  describe.each([
    { name: 'in the browser', options: {}, seed: null, only: all },
    { name: 'beside the daemon', options: { link: 'direct' }, seed: null, only: SOAK ? all : serverScenarios },
    ...(SOAK
      ? [{ name: 'on a keeper link that is cut at random', options: { isolated: true }, seed: 1, only: all }]
      : []),
  ])('$name', ({ options, seed, only }) => {
    let url: string;
    let session;

    beforeAll(async () => {
      session = await rig.session(options);
      url = await playwrightUrl(rig.tabhold, session);
      if (seed) rig.link.cutRandomly({ seed, everyMs: [50, 800] });
    });

    afterAll(async () => {
      await rig.link.restore();
      await rig.tabhold.api('DELETE', `/v1/sessions/${session.id}`);
    });

    testPlaywrightParity(() => url, { connect: connectToEngine, only });

    // Playwright's own server waits for ever here.
    test('a command that is nested too deep for Chromium fails', async () => {
      const { context, page } = await connectToEngine(url);
      const cdp = await context.newCDPSession(page);
      const deep = JSON.parse(`${'['.repeat(400)}${']'.repeat(400)}`);
      await expect(cdp.send('Page.enable', { deep } as any)).rejects.toThrow('nested more than 280 levels');
    });
  });
});
