import { afterAll, beforeAll, describe } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { testPlaywrightParity } from '../parity/parity.ts';
import { SOAK } from '../support/soak.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

describe.each([
  { name: 'in the browser', options: {}, seed: null },
  ...(SOAK
    ? [
        { name: 'beside the daemon', options: { link: 'direct' }, seed: null },
        { name: 'on a keeper link that is cut at random', options: { isolated: true }, seed: 1 },
      ]
    : []),
])('by connect, $name', ({ options, seed }) => {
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

  testPlaywrightParity(() => url, { connect: connectToEngine });
});
