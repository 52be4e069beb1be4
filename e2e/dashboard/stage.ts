import type { BrowserContext, Page } from 'playwright-core';
import { expect } from 'vitest';
import type { Cdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

export const LOGIN = `<!doctype html><title>Login</title><body style="margin:0;height:300vh;background:#f00">
  <form onsubmit="event.preventDefault(); window.submitted = [user.value, password.value, event.isTrusted]">
    <input id=user style="position:fixed;left:60%;top:60%;width:10%;height:10%"><input id=password type=password>
    <button>Go</button>
  </form>
  <script>log = []; for (const type of ['mousedown', 'keydown', 'keyup']) addEventListener(type, (e) => log.push(type + ' ' + e.key))</script>`;

export let tabhold: Tabhold;
export let link;
export let site: Site;
export let direct: Cdp;
export let viewers: BrowserContext;
export let session;
export let address: string;

/** For `beforeAll`: a session `shop` behind a faulty link, and a browser to see its dashboard in. */
export async function setStage() {
  const chromium = await startChromium();
  [link, site, direct, tabhold] = await Promise.all([
    startLink(chromium),
    startSite(),
    chromium.cdp(),
    createTabhold({ pingAfter: '1s' }),
  ]);
  session = await tabhold.newSession('--attach', link.url, '--name', 'shop');
  address = await tabhold.text('ui');
  // A browser of its own, since Playwright would answer the dialogs of the watched tabs.
  const { browser } = await connectPlaywright((await startChromium()).url);
  viewers = await browser.newContext({ viewport: { width: 1280, height: 1000 } });
  viewers.setDefaultTimeout(15_000);
}

export async function openDashboard(url = address) {
  const page = await viewers.newPage();
  defer(() => page.close());
  await page.goto(url);
  return page;
}

export async function openTab(path: string, html: string, query = '') {
  const { targetId } = await tabhold.api('POST', `/v1/sessions/${session.id}/tabs`, {
    url: site.page(path, html) + query,
  });
  defer(() => direct.send('Target.closeTarget', { targetId }).catch(() => {}));
  return { targetId, evaluate: (code: string) => direct.evaluate(targetId, code) };
}

export const card = (page: Page, name: string | RegExp) => page.getByRole('region', { name });
export const textOf = (page: Page, name: string | RegExp) => expect.poll(() => card(page, name).innerText());
export const picture = (page: Page) => page.getByRole('img', { name: 'The watched tab' });

/** The colour in the middle of the live picture, rounded to forgive JPEG. */
export const colourOf = (page: Page) =>
  expect.poll(() =>
    picture(page).evaluate((canvas: HTMLCanvasElement) => {
      const [...pixel] = canvas.getContext('2d')!.getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
      return pixel
        .slice(0, 3)
        .map((part) => (part > 127 ? 'f' : '0'))
        .join('');
    }),
  );

export async function watch(title: string, url = address) {
  const page = await openDashboard(url);
  await page.getByRole('button', { name: title }).click();
  await picture(page).waitFor();
  return page;
}

export async function clickPicture(page: Page, x: number, y: number) {
  await picture(page).scrollIntoViewIfNeeded();
  const box = (await picture(page).boundingBox())!;
  await page.mouse.click(box.x + box.width * x, box.y + box.height * y);
}

/** Playwright keeps every page visible, so the page is only told otherwise. */
export const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
