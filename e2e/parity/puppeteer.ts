import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page, WebWorker } from 'puppeteer-core';
import { describePicture } from './picture.ts';
import type { PuppeteerScenario } from './scenario.ts';

export const puppeteerScenarios: PuppeteerScenario[] = [
  {
    name: 'a page navigates across sites and takes keys and a click',
    async run({ page, site }) {
      site.page('/form', '<form action=/sent><input name=who><button>Send</button></form>');
      await page.goto(site.url('/first'));
      const response = await page.goto(site.twinUrl('/form'));
      await page.type('input', 'Ada');
      await Promise.all([page.waitForNavigation(), page.click('button')]);
      return [response.status(), await page.title(), new URL(page.url()).search];
    },
    expected: [200, '/sent', '?who=Ada'],
  },
  {
    name: 'tabs are listed, announced and closed',
    async run({ browser, site }) {
      const before = (await browser.pages()).length;
      const announced = browser.waitForTarget((target) => target.url().endsWith('/second'));
      const second = await browser.newPage();
      await second.goto(site.url('/second'));
      const seen = [(await announced).type(), (await browser.pages()).length - before];
      await second.close();
      return [...seen, (await browser.pages()).length - before, /Chrome\/\d+/.test(await browser.version())];
    },
    expected: ['page', 1, 0, true],
  },
  {
    name: 'a cross-site iframe runs an init script and an exposed function',
    async run({ page, site }) {
      await page.evaluateOnNewDocument('window.seed = 21');
      await page.exposeFunction('double', (n) => n * 2);
      await page.goto(site.page('/outer', `<iframe src="${site.twinUrl('/inner')}"></iframe>`));
      const frame = await page.waitForFrame(site.twinUrl('/inner'));
      return [await frame.title(), await frame.evaluate('seed'), await page.evaluate('double(seed)')];
    },
    expected: ['/inner', 21, 42],
  },
  {
    name: 'both kinds of popup are found',
    async run({ browser, page, site }) {
      await page.goto(site.url('/opener'));
      const headings = [];
      for (const [path, features] of [
        ['/popup', ''],
        ['/unrelated', 'noopener'],
      ]) {
        await page.evaluate(`void open("${path}", "", "${features}")`);
        const popup = await (await browser.waitForTarget((target) => target.url().endsWith(path))).page();
        await popup.waitForSelector('h1');
        headings.push(await popup.evaluate('[document.title, opener !== null]'));
      }
      return headings;
    },
    expected: [
      ['/popup', true],
      ['/unrelated', false],
    ],
  },
  {
    name: 'a worker is announced and evaluated in',
    async run({ page, site }) {
      await page.goto(site.url('/with-worker'));
      const created = new Promise<WebWorker>((resolve) => page.once('workercreated', resolve));
      const url = site.script('/worker.js', 'self.answer = 42; postMessage("up")');
      await page.evaluate(
        `new Promise((resolve) => { (window.worker = new Worker("${url}")).onmessage = () => resolve() })`,
      );
      return (await created).evaluate('answer');
    },
    expected: 42,
  },
  {
    name: 'a dialog is answered and console messages are heard',
    async run({ page }) {
      page.on('dialog', (dialog) => dialog.accept(`${dialog.message()} Ada`));
      const heard = new Promise((resolve) => page.once('console', (message) => resolve(message.text())));
      await page.evaluate('console.log(prompt("Who?"))');
      return heard;
    },
    expected: 'Who? Ada',
  },
  {
    name: 'requests are intercepted',
    async run({ page, site }) {
      await page.setRequestInterception(true);
      page.on('request', (request) =>
        request.url().endsWith('/faked') ? request.respond({ body: 'fake' }) : request.continue(),
      );
      await page.goto(site.url('/routed'));
      return [await page.title(), await page.evaluate('fetch("/faked").then((reply) => reply.text())')];
    },
    expected: ['/routed', 'fake'],
  },
  {
    name: 'cookies are set, read and deleted',
    needs: ['cookies'],
    async run({ browser, page, site }) {
      await browser.setCookie({ name: 'given', value: '1', domain: '127.0.0.1' });
      await page.goto(site.url('/cookies'));
      const inPage = await page.evaluate('document.cookie');
      await browser.deleteCookie(...(await browser.cookies()));
      return [inPage, await page.evaluate('document.cookie')];
    },
    expected: ['given=1', ''],
  },
  {
    name: 'a new context has its own storage, and its pages close with it',
    needs: ['contexts'],
    async run({ browser, page, site }) {
      const other = await browser.createBrowserContext();
      const stranger = await other.newPage();
      await Promise.all([page.goto(site.url('/storage')), stranger.goto(site.url('/storage'))]);
      await stranger.evaluate('localStorage.secret = "s"');
      const seen = await Promise.all([page, stranger].map((tab: Page) => tab.evaluate('localStorage.secret ?? null')));
      await Promise.all([new Promise((closed) => stranger.once('close', closed)), other.close()]);
      return [seen, stranger.isClosed()];
    },
    expected: [[null, 's'], true],
  },
  {
    name: 'a file on disk is uploaded',
    async run({ page, site, folder }) {
      await writeFile(join(folder, 'note.txt'), 'from disk');
      await page.goto(site.page('/upload', '<input type=file>'));
      await (await page.$('input')).uploadFile(join(folder, 'note.txt'));
      return page.$eval('input', (input) => input.files[0].text());
    },
    expected: 'from disk',
  },
  {
    name: 'a screenshot shows the page',
    async run({ page }) {
      await page.setViewport({ width: 320, height: 200 });
      await page.setContent('<body bgcolor=#0000ff>');
      return page.evaluate(describePicture(await page.screenshot()));
    },
    expected: '320x200 0,0,255',
  },
  {
    name: 'a page prints to PDF',
    needs: ['pdf'],
    async run({ page }) {
      await page.setContent('<p style="break-after: page">one</p><p>two</p>');
      return Buffer.from(await page.pdf())
        .toString('latin1')
        .match(/\/Type \/Page\b/g).length;
    },
    expected: 2,
  },
  {
    name: 'a CDP session on a page sends and detaches',
    async run({ page }) {
      const cdp = await page.createCDPSession();
      const { result } = await cdp.send('Runtime.evaluate', { expression: '6 * 7' });
      await cdp.detach();
      return [result.value, await page.evaluate('"still here"')];
    },
    expected: [42, 'still here'],
  },
];
