import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { type Cdp, connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

/** Not valid UTF-8, under a name that says it is text. */
const CONTENT = Buffer.from('caf\xe9', 'latin1');

let chromium: Chromium;
let site: Site;
let tabhold: Tabhold;
let usersFolder: string;

beforeAll(async () => {
  usersFolder = scratchFolder();
  const profile = join(scratchFolder(), 'profile');
  mkdirSync(join(profile, 'Default'), { recursive: true });
  writeFileSync(join(profile, 'Default/Preferences'), JSON.stringify({ download: { default_directory: usersFolder } }));
  [chromium, site, tabhold] = await Promise.all([
    startChromium({ headed: true, profile }),
    startSite(),
    createTabhold(),
  ]);
  await tabhold.text('daemon', 'start');
});

const newSession = (request: object = {}) => tabhold.api('POST', '/v1/sessions', { attach: chromium.url, ...request });
const linkTo = (name: string) => `<a href="${site.download(`/${name}`, CONTENT)}">Get</a>`;

async function download(page: Page, name: string): Promise<Buffer> {
  await page.goto(site.page(`/page-${name}`, linkTo(name)));
  const [file] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
  return readFileSync(await file.path());
}

/** Hears of every download. It asks for that in a context of its own, so as to change nothing in the profile. */
async function watchDownloads(): Promise<Cdp> {
  const cdp = await connectCdp(chromium.wsUrl);
  const context = await cdp.send('Target.createBrowserContext', { disposeOnDetach: true });
  await cdp.send('Browser.setDownloadBehavior', { ...context, behavior: 'default', eventsEnabled: true });
  return cdp;
}

/** Downloads in a tab of the browser's user, and returns where the file went. */
async function downloadAsUser(name: string): Promise<string> {
  const user = await watchDownloads();
  const targetId = await user.openTab(site.page(`/page-${name}`, linkTo(name)));
  await user.evaluate(targetId, 'document.querySelector("a").click()');
  const { filePath } = await user.event('Browser.downloadProgress', ({ state }) => state === 'completed');
  await user.close();
  return filePath;
}

test("a client of a headed browser gets a copy of its downloads, and the user's go where they did", async () => {
  const { page, browser } = await connectPlaywright((await newSession()).cdpUrl);
  const heard = [];
  page.on('download', (file) => heard.push(file.suggestedFilename()));
  expect(await downloadAsUser('users.txt')).toBe(join(usersFolder, 'users.txt'));
  expect(await download(page, 'clients.txt')).toEqual(CONTENT);
  expect(await download(await browser.newPage(), 'private.txt')).toEqual(CONTENT);
  expect(heard).toEqual(['clients.txt']);
  expect(readdirSync(usersFolder).sort()).toEqual(['clients.txt', 'users.txt']);
});

test("--capture-downloads redirects the user's too, keeps them, and ends with its client", async () => {
  const session = await newSession({ captureDownloads: true });
  const { page, browser } = await connectPlaywright(session.cdpUrl);
  expect(await download(page, 'captured.txt')).toEqual(CONTENT);
  const redirected = await downloadAsUser('redirected.txt');
  defer(() => rmSync(dirname(redirected), { recursive: true }));
  expect(redirected).toContain('tabhold-downloads-');
  expect((await tabhold.event('download.unclaimed', { sessionId: session.id })).cause).toContain(redirected);
  await browser.close();
  await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
  expect(await downloadAsUser('after.txt')).toBe(join(usersFolder, 'after.txt'));
  expect(readFileSync(redirected)).toEqual(CONTENT);
  expect(existsSync(join(usersFolder, 'captured.txt'))).toBe(false);
});

test('sessions in one profile each get the files and events of their own frames, and no staging folder stays', async () => {
  const observer = await watchDownloads();
  const clients = [];
  for (const [name, behavior] of [
    ['a', 'allow'],
    ['b', 'allow'],
    ['c', 'deny'],
  ]) {
    const cdp = await connectCdp((await newSession({ captureDownloads: true })).cdpUrl);
    const downloadPath = scratchFolder();
    await cdp.send('Browser.setDownloadBehavior', { behavior, downloadPath, eventsEnabled: true });
    const frame = site.page(`/frame-${name}`, linkTo(`${name}.txt`));
    const targetId = await cdp.openTab(site.page(`/outer-${name}`, `<iframe src="${frame}"></iframe>`));
    await cdp.attach(targetId);
    await until('the frame', () => cdp.evaluate(targetId, 'frames[0].document.links.length'));
    clients.push({ cdp, targetId, downloadPath });
  }
  const outcomes = clients.map(async ({ cdp, targetId, downloadPath }) => {
    await cdp.evaluate(targetId, 'frames[0].document.links[0].click()');
    const { state } = await cdp.event('Browser.downloadProgress', ({ state }) => state !== 'inProgress');
    return [state, ...readdirSync(downloadPath)];
  });
  expect(await Promise.all(outcomes)).toEqual([['completed', 'a.txt'], ['completed', 'b.txt'], ['canceled']]);
  const begun = clients.map(({ cdp }) => cdp.events.filter(({ method }) => method === 'Browser.downloadWillBegin'));
  expect(begun.map((events) => events.map(({ params }) => params.suggestedFilename))).toEqual([
    ['a.txt'],
    ['b.txt'],
    ['c.txt'],
  ]);

  const { filePath } = await observer.event('Browser.downloadProgress', ({ state }) => state === 'completed');
  await Promise.all(clients.map(({ cdp }) => cdp.close()));
  await expect.poll(() => existsSync(dirname(filePath))).toBe(false);
});

test('a download that cannot be delivered fails, and the event says where the file is', async () => {
  const session = await newSession();
  const cdp = await connectCdp(session.cdpUrl);
  const notAFolder = join(scratchFolder(), 'file');
  writeFileSync(notAFolder, 'kept');
  const wish = { behavior: 'allow', eventsEnabled: true };
  await expect(cdp.send('Browser.setDownloadBehavior', { ...wish, downloadPath: 'here' })).rejects.toThrow('absolute');
  await cdp.send('Browser.setDownloadBehavior', { ...wish, downloadPath: notAFolder });
  await cdp.evaluate(await cdp.openTab(site.page('/lost', linkTo('lost.txt'))), 'document.links[0].click()');
  expect(await cdp.event('Browser.downloadProgress', ({ state }) => state !== 'inProgress')).toMatchObject({
    state: 'canceled',
  });
  expect((await tabhold.event('download.failed', { sessionId: session.id })).cause).toContain(
    join(usersFolder, 'lost.txt'),
  );
});

test('a folder is uploaded by its path, also in a tab that opened in the background', async () => {
  const { page } = await connectPlaywright((await newSession()).cdpUrl);
  const folder = scratchFolder();
  writeFileSync(join(folder, 'inside.txt'), 'inside');
  await page.goto(site.page('/folder', '<input type=file webkitdirectory>'));
  await page.setInputFiles('input', folder);
  expect(await page.evaluate('document.querySelector("input").files[0].text()')).toBe('inside');
});
