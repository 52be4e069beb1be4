import { createHash, randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { ownDisk } from '../support/own-disk.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

const CONTENT = randomBytes(2_500_000);
const CHOSEN = `Promise.all([...document.querySelector('input').files].map(async (file) => {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()));
  return [file.name, file.webkitRelativePath, btoa(String.fromCharCode(...digest))];
})).then((files) => files.sort())`;
const DROP_ZONE = `<p ondragover="event.preventDefault()" ondrop="take(event)">Here</p><script>
  async function take(event) {
    event.preventDefault();
    document.title = await event.dataTransfer.files[0].text();
    document.body.insertAdjacentHTML('beforeend', '<input id=late type=file>');
  }
</script>`;

const digest = (bytes: Buffer | string) => createHash('sha256').update(bytes).digest('base64');

let site: Site;
let folder: string;

function write(name: string, content: Buffer | string): string {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function expectFolderUpload(url: string): Promise<void> {
  write('album/a.txt', 'one');
  write('album/inner/b.txt', 'two');
  site.route('/posted', async (request, response) => response.end(await text(request)));
  const { page } = await connectToEngine(url);
  await page.goto(site.page('/album', '<form><input type=file name=f webkitdirectory></form>'));
  await page.setInputFiles('input', join(folder, 'album'));
  expect(await page.evaluate(CHOSEN)).toEqual([
    ['a.txt', 'album/a.txt', digest('one')],
    ['b.txt', 'album/inner/b.txt', digest('two')],
  ]);
  const post = `fetch('/posted', { method: 'POST', body: new FormData(document.forms[0]) }).then((reply) => reply.text())`;
  expect(await page.evaluate(post)).toContain('filename="album/inner/b.txt"');
}

beforeAll(async () => {
  site = await startSite();
  folder = scratchFolder();
  site.page('/form', `<input type=file multiple><a href="${site.download('/data.bin', CONTENT)}">Get</a>`);
});

describe.runIf(process.platform === 'linux')('with a browser that has another disk', () => {
  let tabhold: Tabhold;
  let link: FaultyLink;
  let url: string;

  /** How many times `CONTENT` would fit into what crosses the link meanwhile. */
  async function crossings(work: () => Promise<unknown>): Promise<number> {
    const bytes = async () => {
      const { bytesIn, bytesOut } = (await tabhold.status()).browsers[0].link;
      return bytesIn + bytesOut;
    };
    const before = await bytes();
    await work();
    return Math.floor(((await bytes()) - before) / CONTENT.length);
  }

  beforeAll(async () => {
    link = await startLink(await startChromium(ownDisk()));
    tabhold = await createTabhold();
    url = await playwrightUrl(tabhold, await tabhold.newSession('--attach', link.url));
  });

  test('an upload and a download each cross the link once, and nothing stays on the daemon’s disk', async () => {
    const { page, browser } = await connectToEngine(url);
    await page.goto(site.url('/form'));
    const files = [write('data.bin', CONTENT), write('empty.txt', '')];
    utimesSync(files[0], 1_000_000, 1_000_000);

    expect(await crossings(() => page.setInputFiles('input', files))).toBe(1);
    expect(await page.evaluate(CHOSEN)).toEqual([
      ['data.bin', '', digest(CONTENT)],
      ['empty.txt', '', digest('')],
    ]);
    expect(await page.evaluate('document.querySelector("input").files[0].lastModified')).toBe(1e9);

    const saved = async () => {
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
      await download.saveAs(join(folder, 'saved'));
    };
    expect(await crossings(saved)).toBe(1);
    expect(digest(readFileSync(join(folder, 'saved')))).toBe(digest(CONTENT));

    await browser.close();
    await expect.poll(() => readdirSync(join(tabhold.home, 'engines'))).toEqual([]);
  });

  test('a folder is uploaded with its paths', () => expectFolderUpload(url));

  test("an upload's timeout is for finding the input, and its bytes arrive whole across a cut", async () => {
    const content = randomBytes(5 * 2 ** 20);
    const { page } = await connectToEngine(url);
    await page.goto(site.url('/form'));
    await page.hover('a');
    const cut = link.resetAfter('up', content.length / 2);
    const uploaded = page.setInputFiles('input', write('slow.bin', content), { timeout: 2000 });
    await cut;
    link.blackhole();
    await sleep(2000);
    await link.restore();
    await uploaded;
    expect(await page.evaluate(CHOSEN)).toEqual([['slow.bin', '', digest(content)]]);
  });

  test('an upload that waits for its input keeps its bytes while others come and go, and so does a drop', async () => {
    const { page } = await connectToEngine(url);
    await page.goto(site.page('/late', DROP_ZONE));
    const waiting = page.setInputFiles('#late', write('first.txt', 'first'));
    await expect(page.setInputFiles('#never', write('second.txt', 'second'), { timeout: 300 })).rejects.toThrow(
      'Timeout',
    );
    await page.locator('p').drop({ files: write('third.txt', 'third') });
    await waiting;
    expect(await page.evaluate(CHOSEN)).toEqual([['first.txt', '', digest('first')]]);
    expect(await page.title()).toBe('third');
  });

  test('an upload that cannot be made fails with the cause, and is not tried for ever', async () => {
    truncateSync(write('huge.bin', ''), 2 ** 30);
    const code = `await page.goto('${site.url('/form')}'); await page.setInputFiles('input', 'huge.bin')`;
    await expect(tabhold.text('exec', '--timeout', '10s', '-e', code, { cwd: folder })).rejects.toThrow(
      'it has another disk',
    );
  });

  test('downloads of any size are saved whole, twice over', async () => {
    const { page } = await connectToEngine(url);
    for (const content of [CONTENT.subarray(0, 0), CONTENT.subarray(0, 2 ** 19), Buffer.from('Früh, spät')]) {
      await page.setContent(`<a href="${site.download('/sized.txt', content)}">Get</a>`);
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
      const paths = ['one', 'two'].map((name) => join(folder, name));
      await Promise.all(paths.map((path) => download.saveAs(path)));
      expect(paths.map((path) => digest(readFileSync(path)))).toEqual([digest(content), digest(content)]);
    }
  });

  test.runIf(SOAK)('a file of over 50 MiB is uploaded', { timeout: 120_000 }, async () => {
    const large = randomBytes(60 * 2 ** 20);
    const { page } = await connectToEngine(url);
    await page.goto(site.url('/form'));
    await page.setInputFiles('input', write('large.bin', large), { timeout: 100_000 });
    expect(await page.evaluate(CHOSEN)).toEqual([['large.bin', '', digest(large)]]);
  });

  test('a download whose file is gone fails, and is not saved empty', async () => {
    const { page } = await connectToEngine(url);
    await page.goto(site.url('/form'));
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
    expect(await download.failure()).toBeNull();
    rmSync(join(tabhold.home, 'engines'), { recursive: true });
    await expect(download.saveAs(join(folder, 'lost'))).rejects.toThrow('tabhold cannot give the file: ENOENT');
  });

  test('a HAR is recorded and played back', async () => {
    const path = join(folder, 'visit.har');
    const { browser } = await connectToEngine(url);
    const recorded = await browser.newPage({ recordHar: { path } });
    await recorded.goto(site.page('/news', '<h1>Früh</h1>'));
    await recorded.context().close();

    site.page('/news', '<h1>Spät</h1>');
    const replayed = await browser.newPage();
    await replayed.routeFromHAR(path);
    await replayed.goto(site.url('/news'));
    expect(await replayed.textContent('h1')).toBe('Früh');
  });
});

describe('with a browser that tabhold launched, and no ffmpeg', () => {
  let tabhold: Tabhold;
  let programs: string;
  let url: string;

  beforeAll(async () => {
    programs = scratchFolder();
    const browsers = { PLAYWRIGHT_BROWSERS_PATH: scratchFolder() };
    tabhold = await createTabhold({}, { ...browsers, PATH: withoutFfmpeg(programs) });
    url = await playwrightUrl(tabhold, await tabhold.newSession());
  });

  test('a folder is uploaded with its paths', () => expectFolderUpload(url));

  test('an upload of under 50 MiB outlasts its client, and a larger one is read where it lies', async () => {
    const content = randomBytes(5 * 2 ** 20);
    const { page, browser } = await connectToEngine(url);
    await page.goto(site.url('/form'));
    const sent = async () => (await tabhold.status()).browsers[0].link.bytesOut;
    const before = await sent();
    const large = Buffer.concat(Array(10).fill(content));
    await page.setInputFiles('input', write('large.bin', large));
    expect(await page.evaluate(CHOSEN)).toEqual([['large.bin', '', digest(large)]]);
    expect((await sent()) - before).toBeLessThan(content.length);

    await page.setInputFiles('input', write('kept.bin', content));
    await browser.close();
    await expect.poll(() => readdirSync(join(tabhold.home, 'engines'))).toEqual([]);
    expect(await (await connectToEngine(url)).page.evaluate(CHOSEN)).toEqual([['kept.bin', '', digest(content)]]);
  });

  test('recording a video fails with the remedy', async () => {
    const { browser } = await connectToEngine(url);
    await expect(browser.newPage({ recordVideo: { dir: folder } })).rejects.toThrow(/needs ffmpeg on the machine/);
  });

  test('a video that ffmpeg could not make fails with its words', async () => {
    writeFileSync(join(programs, 'ffmpeg'), '#!/bin/sh\necho Unknown encoder >&2; exit 1', { mode: 0o755 });
    const page = await (await connectToEngine(url)).browser.newPage({ recordVideo: { dir: folder } });
    await page.goto(site.url('/filmed'));
    const saved = page.video()!.saveAs(join(folder, 'film.webm'));
    await Promise.all([expect(saved).rejects.toThrow(/could not be recorded.*Unknown encoder/), page.close()]);
  });
});

/** Fills a folder with links to every program on PATH but ffmpeg. A browser's start script needs many. */
function withoutFfmpeg(programs: string): string {
  const taken = new Set(['ffmpeg']);
  for (const from of process.env.PATH!.split(delimiter).filter((entry) => existsSync(entry))) {
    for (const name of readdirSync(from).filter((each) => !taken.has(each))) {
      symlinkSync(join(from, name), join(programs, name));
      taken.add(name);
    }
  }
  return programs;
}
