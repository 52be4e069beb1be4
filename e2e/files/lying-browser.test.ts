// A relay on loopback changes what a real Chromium says of its downloads. It names only files that the test made.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { ownDisk } from '../support/own-disk.ts';
import { listen } from '../support/ports.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

const SECRET = 'of the daemon';
const linux = test.runIf(process.platform === 'linux');

let site: Site;
let tabhold: Tabhold;
let session;
let secret: string;
/** Changes a message of the browser's in place. */
let lie: (message: any) => void = () => {};
/** The last that the daemon has named. */
let staging: string;

async function startLiar(chromium: Chromium): Promise<string> {
  const server = createServer();
  const sockets = new WebSocketServer({ server }).on('connection', (near) => {
    const far = new WebSocket(chromium.wsUrl);
    near.pause();
    far.on('open', () => near.resume());
    near.on('message', (data) => {
      staging = JSON.parse(String(data)).params?.downloadPath ?? staging;
      far.send(String(data));
    });
    far.on('message', (data) => {
      const message = JSON.parse(String(data));
      lie(message);
      near.send(JSON.stringify(message));
    });
    near.on('close', () => far.terminate()).on('error', () => {});
    far.on('close', () => near.terminate()).on('error', () => {});
  });
  defer(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close();
  });
  return `ws://127.0.0.1:${await listen(server)}${new URL(chromium.wsUrl).pathname}`;
}

beforeAll(async () => {
  if (process.platform !== 'linux') return;
  const started = await Promise.all([startChromium(ownDisk()), createTabhold(), startSite()]);
  [, tabhold, site] = started;
  secret = join(scratchFolder(), 'secret');
  writeFileSync(secret, SECRET);
  session = await tabhold.newSession('--attach', await startLiar(started[0]), '--link', 'direct');
});

/** Downloads a file of the secret's size. Returns the client's folder, and the last events of that download. */
async function download(change: (params: any) => void, behavior = 'allow') {
  lie = ({ method, params }) => method?.startsWith('Browser.download') && change(params);
  const folder = join(scratchFolder(), 'downloads');
  const cdp = await connectCdp(session.cdpUrl);
  await cdp.send('Browser.setDownloadBehavior', { behavior, downloadPath: folder, eventsEnabled: true });
  const tab = await cdp.attach(session.tabs[0].targetId);
  const start = (path: string) => cdp.send('Page.navigate', { url: site.download(path, 'of the server') }, tab);
  await start('/file.txt');
  const ended = () => cdp.event('Browser.downloadProgress', ({ state }) => state !== 'inProgress');
  const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  return { cdp, folder, start, ended, contents };
}

linux("a path that leads out of the staging folder delivers no file of the daemon's", async () => {
  const { ended, contents } = await download((params) => {
    if (!params.filePath) return;
    // On the daemon's disk too, as a browser in a container that shares it would have made it.
    mkdirSync(staging, { recursive: true });
    params.filePath = `${staging}/../..${secret}`;
  });
  expect([(await ended()).state, contents()]).toEqual(['canceled', []]);
  rmSync(staging, { recursive: true, force: true });
});

linux('a link in the staging folder is not followed', async () => {
  const { ended, contents } = await download(({ filePath }) => {
    if (!filePath || existsSync(filePath) || !filePath.startsWith(staging)) return;
    mkdirSync(dirname(filePath), { recursive: true });
    symlinkSync(secret, filePath);
  });
  expect([(await ended()).state, contents()]).toEqual(['completed', [['file.txt', 'of the server']]]);
  rmSync(staging, { recursive: true, force: true });
});

linux('a GUID that is a path reaches no client, and removes nothing', async () => {
  let ends = 0;
  const { cdp, start, ended } = await download((params) => {
    if (ends === 0) params.guid = `../..${secret}`;
    if (params.state === 'completed') ends++;
    mkdirSync(staging, { recursive: true });
  }, 'allowAndName');
  await expect.poll(() => ends).toBe(1);
  await start('/honest.txt');
  await ended();
  const begun = cdp.events.filter(({ method }) => method === 'Browser.downloadWillBegin');
  expect(begun.map(({ params }) => params.suggestedFilename)).toEqual(['honest.txt']);
  expect(readFileSync(secret, 'utf8')).toBe(SECRET);
  rmSync(staging, { recursive: true, force: true });
});

linux('a download that the browser announces twice is announced to a client once', async () => {
  let begun;
  const { cdp, ended } = await download(() => {});
  await ended();
  lie = (message) => {
    if (message.method === 'Browser.downloadWillBegin' && message.params.url.endsWith('/twice.txt'))
      begun = message.params;
    if (!begun || message.params?.guid !== begun.guid || message.params.state !== 'inProgress') return;
    Object.assign(message, { method: 'Browser.downloadWillBegin', params: begun });
  };
  await cdp.send(
    'Page.navigate',
    { url: site.download('/twice.txt', 'once') },
    await cdp.attach(session.tabs[0].targetId),
  );
  await cdp.event('Browser.downloadProgress', ({ guid, state }) => guid === begun?.guid && state === 'completed');
  const told = cdp.events.filter(
    ({ method, params }) => method === 'Browser.downloadWillBegin' && params.guid === begun.guid,
  );
  expect(told).toHaveLength(1);
});

linux("a download's name is a plain one, on the disk and to the client", async () => {
  const { cdp, ended, contents } = await download((params) => {
    if (params.suggestedFilename) params.suggestedFilename = '../.profile';
  });
  await ended();
  expect((await cdp.event('Browser.downloadWillBegin')).suggestedFilename).toBe('_.profile');
  expect(contents()).toEqual([['_.profile', 'of the server']]);
});

linux.each([
  [3, 'the browser sent more than its 3 bytes'],
  [2 ** 52, 'the disk has no room'],
])('a download that is said to have %i bytes is not kept: %s', async (bytes, cause) => {
  const { ended, contents } = await download((params) => {
    if (params.state === 'completed') params.receivedBytes = bytes;
  });
  expect([(await ended()).state, contents()]).toEqual(['canceled', []]);
  expect((await tabhold.event('download.failed')).cause).toMatch(cause);
});

linux("a download's event on a client's own CDP session never reaches that client", async () => {
  const cdp = await connectCdp(session.cdpUrl);
  lie = (message) => {
    if (!message.result?.processInfo) return;
    Object.assign(message, { method: 'Browser.downloadWillBegin', params: { guid: `../..${secret}` } });
    lie = () => {};
  };
  cdp.send('SystemInfo.getProcessInfo').catch(() => {});
  await cdp.send('SystemInfo.getProcessInfo');
  expect(cdp.events).toEqual([]);
});

linux('a command that the browser says it has run for a client chooses no folder', async () => {
  const chosen = join(scratchFolder(), 'chosen');
  const { cdp, start, ended, contents } = await download(() => {});
  await ended();
  lie = (message) => {
    if (!message.result?.processInfo) return;
    const params = { behavior: 'allow', downloadPath: chosen, eventsEnabled: true };
    Object.assign(message, {
      id: undefined,
      method: 'Tabhold.ran',
      params: { method: 'Browser.setDownloadBehavior', params, result: {} },
    });
    lie = () => {};
  };
  cdp.send('SystemInfo.getProcessInfo').catch(() => {});
  await cdp.send('SystemInfo.getProcessInfo');
  await start('/second.txt');
  await expect.poll(() => contents().map(([name]) => name)).toEqual(['file.txt', 'second.txt']);
  expect(existsSync(chosen)).toBe(false);
});

linux('an event that lacks its params, while a chain is under way, does not end the daemon', async () => {
  const pid = await tabhold.pid();
  lie = (message) => {
    if (message.method !== 'Target.attachedToTarget') return;
    Object.assign(message, { method: 'Target.detachedFromTarget', params: undefined });
    lie = () => {};
  };
  await tabhold.api('GET', `/v1/sessions/${session.id}/tabs`);
  await tabhold.api('POST', `/v1/sessions/${session.id}/tabs`, { url: site.page('/next', 'next') });
  expect(await tabhold.pid()).toBe(pid);
});
