import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { freePort } from '../support/ports.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { attach, browserOf, clientOf, expectWorking, failureOf, startDaemon } from './attaching.ts';
import { answering, echoServer, serve } from './servers.ts';

const OTHER_BROWSER = '/devtools/browser/00000000-0000-4000-8000-000000000000';

let chromium: Chromium;
let tabhold: Tabhold;
let ownProfiles: string;

beforeAll(async () => {
  const home = scratchFolder();
  ownProfiles = join(home, process.platform === 'darwin' ? 'Library/Application Support' : '.config');
  const profile = join(ownProfiles, process.platform === 'darwin' ? 'Chromium' : 'chromium');
  [chromium, tabhold] = await Promise.all([
    startChromium({ port: 0, profile }),
    startDaemon({ deadAfter: '2s', waitForBrowser: '1s' }, { HOME: home, XDG_CONFIG_HOME: undefined }),
  ]);
});

function profileListing(port: number, folder = scratchFolder()): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'DevToolsActivePort'), `${port}\n${OTHER_BROWSER}`);
  return folder;
}

test.each([
  ['a port', () => `${chromium.port}`],
  ['a host and port', () => `127.0.0.1:${chromium.port}`],
  ['a host name that Chromium refuses', () => `gpu-box.test:${chromium.port}`],
  ['a discovery URL in capitals, with padding', () => ` HTTP://LOCALHOST:${chromium.port}/json/version/\r`],
  ['ws:// with no path', () => `ws://gpu-box.test:${chromium.port}`],
  ["a line pasted from Chromium's output", () => `DevTools listening on ${chromium.wsUrl}\r\n`],
  ['a profile folder', () => chromium.profile],
])('%s attaches', async (_, endpoint) => {
  await expectWorking(await attach(tabhold, endpoint()));
});

test("chrome finds the user's running browser, past the stale profile of another", async () => {
  profileListing(
    await freePort(),
    join(ownProfiles, process.platform === 'darwin' ? 'Google/Chrome' : 'google-chrome'),
  );
  const session = await attach(tabhold, 'chrome', { link: 'auto' });
  await expectWorking(session);
  expect(await browserOf(tabhold, session)).toMatchObject({ endpoint: 'chrome', link: { mode: 'direct' } });
});

test.each(['[::1]', 'localhost'])('%s reaches a browser that listens only on IPv6', async (host) => {
  const relay = createServer((near) => {
    near.pipe(connect(chromium.port, '127.0.0.1').on('error', () => near.destroy())).pipe(near);
  });
  await expectWorking(await attach(tabhold, `${host}:${await serve(relay, '::1')}`));
});

test('several spellings of one browser share one websocket', async () => {
  const link = await startLink(chromium);
  const browserIds = new Set();
  for (const endpoint of [link.url, `${link.port}`, link.via(chromium.wsUrl), chromium.profile]) {
    browserIds.add((await attach(tabhold, endpoint)).browserId);
  }
  expect(browserIds.size).toBe(1);
  expect(link.counts.websockets).toBe(1);
});

describe('beside a working link', () => {
  let session: any;
  let evaluate: (expression: string) => Promise<any>;
  beforeAll(async () => {
    session = await attach(tabhold, chromium.url);
    evaluate = await clientOf(session);
  });

  const raw = async (greet: (socket: any) => void) => `127.0.0.1:${await serve(createServer(greet))}`;
  const hangingUp = async () => {
    const server = createHttpServer().on('upgrade', (_, socket) => socket.destroy());
    return `ws://127.0.0.1:${await serve(server)}`;
  };

  test.each([
    ['a closed port', async () => `${await freePort()}`, 'endpoint_unreachable', /refused/],
    ['an unknown name', () => 'gpu-box.invalid:9222', 'endpoint_unreachable', /lookup of the name gpu-box.invalid/],
    ['a tunnel to nowhere', () => raw((socket) => socket.destroy()), 'endpoint_unreachable', /without an answer/],
    ['a dropped upgrade', hangingUp, 'endpoint_unreachable', /without an answer/],
    ['a silent port', () => raw(() => {}), 'endpoint_unreachable', /said nothing for 2s/],
    ['TLS to a plain port', () => `https://127.0.0.1:${chromium.port}`, 'endpoint_unreachable', /TLS handshake/],
    ['a proxy with no browser', () => answering(502, ''), 'endpoint_unreachable', /cannot reach the browser/],
    ['a lasting 503', () => answering(503, ''), 'endpoint_not_ready', /503/],
    ['a 401', () => answering(401, ''), 'endpoint_forbidden', /401/],
    ['a 403', () => answering(403, ''), 'endpoint_forbidden', /403/],
    ['a web site', () => answering(200, '<h1>Hello</h1>'), 'not_cdp', /names no browser websocket/],
    ['an empty 404', () => answering(404, ''), 'not_cdp', /404/],
    ['a redirect', () => answering(302, '', { location: 'https://login.test/?a' }), 'not_cdp', /https:..login.test\.$/],
    ['an SSH port', () => raw((socket) => socket.write('SSH-2.0-x\r\n')), 'not_cdp', /other than HTTP/],
    ["Node's inspector", () => answering(200, '{"Browser":"node.js/v20"}'), 'not_cdp', /inspector/],
    ['another kind of websocket', echoServer, 'not_cdp', /does not answer CDP/],
    ["an earlier browser's URL", () => `ws://127.0.0.1:${chromium.port}${OTHER_BROWSER}`, 'not_cdp', /not the one/],
    ['a stale profile', async () => profileListing(await freePort()), 'endpoint_unreachable', /stale/],
    ["a profile with another browser's port", () => profileListing(chromium.port), 'endpoint_unreachable', /stale/],
    ['a folder with no port file', scratchFolder, 'endpoint_unreachable', /no usable DevToolsActivePort/],
    ['a missing folder', () => join(scratchFolder(), 'missing'), 'bad_endpoint', /no folder/],
    ['a host without a port', () => 'gpu-box', 'bad_endpoint', /no port/],
  ])('%s is told apart, and harms nothing', async (_, endpoint, code, cause) => {
    expect(await failureOf(tabhold, await endpoint())).toMatchObject({ code, message: expect.stringMatching(cause) });
    expect(await evaluate('6 * 7')).toBe(42);
    expect((await tabhold.status()).browsers).toMatchObject([{ id: session.browserId, link: { drops: 0 } }]);
  });
});
