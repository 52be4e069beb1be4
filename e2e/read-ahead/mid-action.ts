// Pages that change in the middle of an action, and one that counts what is read from it.

import type { PlaywrightScenario, PuppeteerScenario } from '../parity/scenario.ts';
import type { Site } from '../support/site.ts';
import { TRAPS } from './traps.ts';

const LOGGING = `<script>clicked = []; onclick = ({ target }) => top.clicked.push(target.id)</script>`;
const COVER = `document.body.insertAdjacentHTML('beforeend', '<div id=cover style="position:fixed;inset:0"></div>')`;
const MISHAPS = {
  moves: `first.style.margin = '150px'`,
  'is replaced': `first.outerHTML = '<button id=second style="margin:150px">Go</button>'`,
  'is covered': `${COVER}; setTimeout(() => cover.remove(), HOW_LONG)`,
};

const withButton = (script: string) => `${LOGGING}<button id=first>Go</button><script>${script}</script>`;

/** The frame's first document has a button that never comes to rest, and leaves once `leave` has been called. */
function framed(site: Site): string {
  site.page('/second', `${LOGGING}<button id=second style="margin:40px">Go</button>`);
  const restless = 'first.animate({ margin: ["0", "100px"] }, { duration: 1000, iterations: Infinity })';
  site.page('/first', withButton(`${restless}; leave = () => { location = '/second' }`));
  return site.page('/framed', `${LOGGING}<iframe src=/first></iframe>`);
}

export const playwrightMidAction: PlaywrightScenario[] = [
  ...Object.entries(MISHAPS).map(
    ([what, mishap]): PlaywrightScenario => ({
      name: `an element that ${what} as the mouse arrives is clicked once`,
      async run({ page, site }) {
        const script = `first.addEventListener('pointerover', () => { ${mishap} }, { once: true })`;
        await page.goto(site.page('/', withButton(script.replace('HOW_LONG', '100'))));
        await page.click('button');
        return page.evaluate('clicked');
      },
      expected: [what === 'is replaced' ? 'second' : 'first'],
    }),
  ),
  {
    name: 'a click in a frame that navigates lands in its next document',
    async run({ page, site }) {
      await page.goto(framed(site));
      const [, frame] = page.frames();
      await Promise.all([frame.click('button'), frame.evaluate('void setTimeout(leave, 250)')]);
      return page.evaluate('clicked');
    },
    expected: ['second'],
  },
  {
    name: "a page that counts the calls of its getters sees only the user's",
    async run({ page, site }) {
      await page.goto(site.page('/', `<input><button>Go</button>${TRAPS}`));
      for (const text of ['a', 'b']) {
        await page.fill('input', text);
        await page.click('button');
        await page.evaluate('document.title');
      }
      return page.evaluate('calls');
    },
    expected: { title: 2 },
  },
];

/** A locator measures its element twice, in the page's own world, and then clicks. */
const whenMeasured = (script: string) => `let times = 0;
  first.getBoundingClientRect = function () {
    const rect = Element.prototype.getBoundingClientRect.call(this);
    if (++times === 2) { ${script} }
    return rect;
  }`;

export const puppeteerMidAction: PuppeteerScenario[] = [
  ...Object.entries(MISHAPS).map(
    ([what, mishap]): PuppeteerScenario => ({
      name: `an element that ${what} after it was measured`,
      async run({ page, site }) {
        await page.goto(site.page('/', withButton(whenMeasured(mishap.replace('HOW_LONG', '60000')))));
        await page.locator('button').click();
        return page.evaluate('clicked');
      },
      expected: [{ moves: 'first', 'is replaced': 'second', 'is covered': 'cover' }[what]],
    }),
  ),
  {
    name: 'a click in a frame that navigates lands in its next document',
    async run({ page, site }) {
      await page.goto(framed(site));
      const [, frame] = page.frames();
      const old = await frame.$('button');
      await Promise.all([frame.locator('#second').click(), frame.evaluate('void setTimeout(leave, 250)')]);
      return [await old.click().catch(() => 'refused'), await page.evaluate('clicked')];
    },
    expected: ['refused', ['second']],
  },
  {
    name: "a handle's next read sees the write before it, and a removed element fails in Puppeteer's words",
    async run({ page, site }) {
      await page.goto(site.page('/', withButton('first.style = "position:fixed;left:0"')));
      const handle = await page.$('button');
      const seen: unknown[] = [];
      for (const left of [10, 20, 30]) {
        await page.evaluate(`first.style.left = '${left}px'`);
        seen.push((await handle.boundingBox()).x);
      }
      await page.evaluate('first.remove()');
      return [...seen, await handle.click().catch(({ message }) => message)];
    },
    expected: [10, 20, 30, 'Node is detached from document'],
  },
  {
    name: "a page that counts the calls of its getters sees only the user's, and their events come before the click ends",
    async run({ page, site }) {
      await page.goto(site.page('/', `<button onclick="console.log('clicked')">Go</button>${TRAPS}`));
      const seen: string[] = [];
      page.on('console', (message) => seen.push(message.text()));
      for (const _ of [1, 2, 3]) {
        await page.click('button');
        seen.push(await page.$eval('button', (button) => button.textContent));
      }
      return [seen.join(), await page.evaluate('calls')];
    },
    expected: ['clicked,Go,clicked,Go,clicked,Go', { textContent: 3 }],
  },
];
