import { equal } from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { connectToEngine, playwrightUrl } from '../../engine/connect.ts';
import { type ChromiumOptions, chromiumPath, FLAGS, startChromium } from '../../support/chromium.ts';
import { defer, scratchFolder } from '../../support/cleanup.ts';
import { startLink } from '../../support/faulty-link.ts';
import { ownDisk } from '../../support/own-disk.ts';
import { Program } from '../../support/program.ts';
import { repoPath } from '../../support/repo.ts';
import { startSite } from '../../support/site.ts';
import { asFunction } from '../job.ts';
import { options, times } from '../options.ts';
import { startDaemon } from '../rig.ts';
import { roundTrips } from '../round-trips.ts';
import { type Figure, type Row, timeRatio } from '../row.ts';
import { timed } from '../timing.ts';

const SMALL = 'a,b\n1,2\n'.repeat(500);
const DIGEST = `document.querySelector('input').files[0].arrayBuffer()
  .then((bytes) => crypto.subtle.digest('SHA-256', bytes))
  .then((digest) => btoa(String.fromCharCode(...new Uint8Array(digest))))`;

const digest = (bytes: Buffer | string) => createHash('sha256').update(bytes).digest('base64');

/** A file to upload, a page that offers the same as a download, and a script for each of the two. */
async function serveFile(content: Buffer | string) {
  const [site, folder] = [await startSite(), scratchFolder()];
  const [path, saved] = [join(folder, 'data.csv'), join(folder, 'saved.csv')];
  writeFileSync(path, content);
  const url = site.page('/', `<input type=file><a href="${site.download('/data.csv', content)}">Get</a>`);
  return {
    open: `await page.goto('${url}'); await page.hover('a')`,
    upload: `await page.setInputFiles('input', '${path}', { timeout: 0 })`,
    download: `const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
      await download.saveAs('${saved}')`,
    checkUpload: async (run) => equal(await run(`return page.evaluate(${JSON.stringify(DIGEST)})`), digest(content)),
    async checkDownload() {
      equal(digest(readFileSync(saved)), digest(content));
      rmSync(saved);
    },
  };
}

async function startSession(disk: ChromiumOptions, linked: boolean) {
  const [browser, tabhold] = await Promise.all([startChromium({ stock: true, ...disk }), startDaemon('keeper link')]);
  const link = linked ? await startLink(browser) : undefined;
  const session = await tabhold.api('POST', '/v1/sessions', { attach: (link ?? browser).url });
  const page = await (await connectToEngine(await playwrightUrl(tabhold, session))).context.newPage();
  return { tabhold, link, session, page };
}

export const files: Row = {
  name: 'files',
  about: 'round trips for a small upload, a small download and human gestures, with a browser on another disk (Linux)',
  async measure() {
    const file = await serveFile(SMALL);
    const { tabhold, link, session, page } = await startSession(ownDisk(), true);
    let { id } = session;
    const exec = (script: string) => tabhold.text('exec', '-s', id, '-e', script);
    const clients = { '`exec`': exec, '`chromium.connect`': (script: string) => asFunction(script)(page) };
    const works = Object.entries(clients).flatMap(([client, run]) =>
      [
        { name: '`setInputFiles`', script: file.upload, atMost: 2.5, check: () => file.checkUpload(run) },
        { name: 'a click and `saveAs`', script: file.download, atMost: 3.5, check: file.checkDownload },
      ].map(({ name, script, ...work }) => ({
        ...work,
        name: `${name}, ${client}`,
        prepare: () => run(file.open),
        run: () => run(script),
      })),
    );
    const first = {
      name: "a session's first click and `saveAs`, `exec`",
      atMost: 3.5,
      async prepare() {
        ({ id } = await tabhold.api('POST', '/v1/sessions', { attach: link.url }));
        await exec(file.open);
      },
      run: () => exec(file.download),
      check: file.checkDownload,
    };
    // Chance would otherwise add more to a gesture's time than the link does.
    const form = `await page.setContent('<input style="width: 9px" onclick="document.title = 1">'); await human.click('input');
      await page.evaluate('document.title = 0')`;
    const gestures = [
      ['`human.click`', `human.click('input')`, '1'],
      ['`human.fill`', `human.fill('input', 'Ada', { delay: 0 })`, '1Ada'],
    ].map(([name, script, leaves]) => ({
      name,
      atMost: 2,
      prepare: () => exec(form),
      run: () => exec(script),
      check: async () => equal(await exec(`page.evaluate('document.title + document.activeElement.value')`), leaves),
    }));
    return roundTrips(link, [...works, ...gestures, first]);
  },
};

export const largeFiles: Row = {
  name: 'large-files',
  about: "200 MiB up and down by chromium.connect on loopback, against Playwright's own server (Linux)",
  async measure() {
    const file = await serveFile(randomBytes(times(200) * 2 ** 20));
    async function timesOf(page) {
      const run = (script: string) => asFunction(script)(page);
      await run(file.open);
      const upload = await timed(() => run(file.upload));
      await file.checkUpload(run);
      const download = await timed(() => run(file.download));
      await file.checkDownload();
      await page.close();
      return { upload, download };
    }
    const baseline = await timesOf(await (await connectToOwnServer()).newPage());
    const figures: Figure[] = [];
    for (const [name, disk, atMost] of [
      ['the same disk', {}, 3],
      ['another disk', ownDisk(), undefined],
    ] as const) {
      if (!name.includes(options.only ?? '')) continue;
      const ms = await timesOf((await startSession(disk, false)).page);
      for (const work of ['upload', 'download'])
        figures.push(timeRatio(`${work}, ${name}`, ms[work], baseline[work], atMost));
    }
    return figures;
  },
};

/** Playwright's, in a process of its own, as the daemon is. */
async function connectToOwnServer(): Promise<Browser> {
  const launch = JSON.stringify({ executablePath: chromiumPath(), args: FLAGS, host: '127.0.0.1' });
  const code = `require('playwright-core').chromium.launchServer(${launch}).then((server) => console.log(server.wsEndpoint()))`;
  const server = new Program([process.execPath, '-e', code], {
    cwd: repoPath('.'),
    env: { TMPDIR: scratchFolder() },
    outliveTest: true,
  });
  defer(() => {
    server.kill('SIGTERM'); // Lets it close its browser.
    return server.done;
  });
  await server.printed(/ws:\S+\n/);
  return chromium.connect(server.stdout.trim());
}
