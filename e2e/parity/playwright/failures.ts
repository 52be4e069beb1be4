// The failing, late and repeated forms of calls, where a shim or a rule of the broker stands in for Node or Chromium.

import { createPrivateKey, createPublicKey } from 'node:crypto';
import type { PlaywrightScenario } from '../scenario.ts';

const CLOSED = 'Target page, context or browser has been closed';

/** `ok`, or the first line of its error, without the call's name. */
function endOf(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => 'ok',
    ({ message }) => message.split('\n')[0].replace(/^[\w.]+: /, ''),
  );
}

async function endsOf(...calls: (() => Promise<unknown>)[]): Promise<string[]> {
  const ends: string[] = [];
  for (const call of calls) ends.push(await endOf(call()));
  return ends;
}

export const failureScenarios: PlaywrightScenario[] = [
  {
    name: 'bad options of a context are refused',
    run: ({ browser, context }) =>
      endsOf(
        () => browser.newPage({ timezoneId: 'Foo/Bar' }),
        () => browser.newContext({ permissions: ['nope'] }),
        () => browser.newContext({ proxy: { server: 'not a url' } }),
        () => context.cookies('nope'),
      ),
    expected: ['Invalid timezone ID: Foo/Bar', 'Unknown permission: nope', 'Invalid URL', 'Invalid URL'],
  },
  {
    name: "a closed context ends its calls with the close's reason, and refuses later ones",
    async run({ browser }) {
      const context = await browser.newContext();
      const page = await context.newPage();
      const underWay = [page.evaluate(() => new Promise(() => {})), page.click('#absent')].map(endOf);
      await page.title();
      await context.close({ reason: 'why' });
      const late = await endsOf(
        () => context.close(),
        () => context.newPage(),
        () => page.title(),
      );
      return [await Promise.all(underWay), late];
    },
    expected: [
      ['why', 'why'],
      ['ok', CLOSED, CLOSED],
    ],
  },
  {
    name: 'a call in a frame of another site ends when the frame is removed',
    async run({ page, site }) {
      await page.goto(site.page('/framing', `<iframe src="${site.twinUrl('/framed')}"></iframe>`));
      const [, frame] = page.frames();
      const underWay = endOf(frame.evaluate(() => new Promise(() => Object.assign(window, { isWaiting: true }))));
      await frame.waitForFunction('window.isWaiting');
      await page.evaluate('document.body.replaceChildren()');
      return underWay;
    },
    expected: 'Frame was detached',
  },
  {
    name: 'a command to the browser that lacks a parameter is refused',
    async run({ browser }) {
      const cdp = await browser.newBrowserCDPSession();
      const ofTarget = ['setDiscoverTargets', 'setAutoAttach', 'disposeBrowserContext', 'closeTarget', 'createTarget'];
      const methods = [...ofTarget.map((name) => `Target.${name}`), 'Security.setIgnoreCertificateErrors'];
      const ends = await Promise.all(methods.map((method) => endOf(cdp.send(method as any))));
      return ends.filter((end) => !end.endsWith('Invalid parameters'));
    },
    expected: [],
  },
  {
    name: "a passkey's private key holds its public one",
    async run({ browser }) {
      const context = await browser.newContext();
      const { privateKey, publicKey } = await context.credentials.create('localhost');
      const key = Buffer.from(privateKey, 'base64url');
      const derived = createPublicKey(createPrivateKey({ key, format: 'der', type: 'pkcs8' }));
      return [key.length, derived.export({ format: 'der', type: 'spki' }).toString('base64url') === publicKey];
    },
    expected: [138, true],
  },
];
