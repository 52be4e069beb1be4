import { beforeAll, expect, test } from 'vitest';
import { SOAK } from '../support/soak.ts';
import { connectToTab, type Rig, startRig } from './rig.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});

test.runIf(SOAK)(
  "a client's first question for the version is answered while the link is silent, and while it is down",
  async () => {
    const session = await rig.session();
    const { client, evaluate } = await connectToTab(session);
    await evaluate('0');
    await evaluate('0');
    const version = await rig.cdp.send('Browser.getVersion');

    rig.link.blackhole();
    expect(await client.send('Browser.getVersion')).toEqual(version);
    let held: Promise<unknown>;
    await rig.outage(session, async () => {
      expect(await client.send('Browser.getVersion')).toEqual(version);
      held = evaluate('6 * 7');
      expect(await client.send('Browser.getVersion')).toEqual(version);
    });
    expect(await held).toBe(42);
  },
);

test('on a link that works, the version does not overtake the answers that the browser gives before it', async () => {
  const { client, evaluate } = await connectToTab(await rig.session());
  await evaluate('0');
  rig.link.shape({ delayMs: 20 });
  const answered = [];
  const methods = ['Browser.getBrowserCommandLine', 'Browser.getVersion'];
  await Promise.all(
    methods.map((method) =>
      client
        .send(method)
        .catch(() => {})
        .then(() => answered.push(method)),
    ),
  );
  expect(answered).toEqual(methods);
});
