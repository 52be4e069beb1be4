import { equal, match } from 'node:assert/strict';
import { chromium as playwright } from 'playwright-core';
import { connectMcp } from '../../agents/mcp-client.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { startChromium } from '../../support/chromium.ts';
import { startLink } from '../../support/faulty-link.ts';
import { repoPath } from '../../support/repo.ts';
import { startSite } from '../../support/site.ts';
import { createTabhold, type Tabhold } from '../../support/tabhold.ts';
import { roundTrips, type Work } from '../round-trips.ts';
import type { Row } from '../row.ts';

const PAGE = `<title>ready</title><button onclick="document.title = 'clicked'">Go</button>`;

async function startStage(env = {}) {
  const url = (await startSite()).page('/', PAGE);
  const chromium = await startChromium({ stock: true });
  const tabhold = await createTabhold({}, env);
  await tabhold.text('daemon', 'start');
  return { url, chromium, tabhold, link: await startLink(chromium) };
}

/** `session new --attach`, then a `goto` and a click by `exec`. The session ends afterwards. */
function firstClick(tabhold: Tabhold, endpoint: string, url: string): Omit<Work, 'name'> {
  let id: string;
  return {
    async run() {
      ({ id } = await tabhold.newSession('--attach', endpoint));
      await tabhold.text('exec', '-s', id, '-e', `await page.goto('${url}'); await page.click('button')`);
    },
    async check() {
      equal((await tabhold.api('GET', `/v1/sessions/${id}`)).tabs[0].title, 'clicked');
      await tabhold.api('DELETE', `/v1/sessions/${id}`);
    },
  };
}

export const coldStart: Row = {
  name: 'cold-start',
  about: 'round trips from nothing to a first click, beside straight Playwright, and for a further session',
  async measure() {
    const { url, tabhold, link } = await startStage();
    let browser;
    let page;
    const straight: Work = {
      name: 'straight Playwright: connectOverCDP, newPage, goto, click',
      async run() {
        browser = await playwright.connectOverCDP(link.url);
        page = await browser.contexts()[0].newPage();
        await page.goto(url);
        await page.click('button');
      },
      async check() {
        equal(await page.title(), 'clicked');
        await page.close();
        await browser.close();
      },
    };
    const work = firstClick(tabhold, link.url, url);
    const cold = await roundTrips(
      link,
      [straight, { name: 'no keeper: session new, goto, click', atMost: 15, ...work }],
      1,
    );
    await tabhold.newSession('--attach', link.url);
    return [...cold, ...(await roundTrips(link, [{ name: 'a further session, goto, click', atMost: 6, ...work }], 1))];
  },
};

export const sshAttach: Row = {
  name: 'ssh',
  about: 'round trips of session new by ssh://, with the login',
  async measure() {
    const sshd = await startSshd();
    const { chromium, tabhold } = await startStage(sshd.env);
    const attach = `ssh://box/${chromium.port}`;
    const work: Work = {
      name: 'no keeper: session new by ssh://',
      run: () => tabhold.api('POST', '/v1/sessions', { attach }),
      check: () => tabhold.api('DELETE', '/v1/sessions/-'),
    };
    return roundTrips(sshd.link, [work], 1);
  },
};

export const sessionCommands: Row = {
  name: 'commands',
  about: 'round trips of the session and tab commands, and of each MCP tool',
  async measure() {
    const { url, tabhold, link } = await startStage();
    let path: string;
    const api = (method: string, below = '', body?: object) => tabhold.api(method, path + below, body);
    const begin = async (more = {}) => {
      path = `/v1/sessions/${(await tabhold.api('POST', '/v1/sessions', { attach: link.url, ...more })).id}`;
    };
    const end = () => api('DELETE');
    const open = async () => equal((await api('POST', '/tabs', { url })).url, url);
    const close = () => api('POST', '/tabs/close', {});
    let width = 800;
    const set = () => api('PATCH', '/settings', { viewport: { width: ++width, height: 600 } });

    const last = await roundTrips(link, [{ name: 'session end, the last', prepare: begin, run: end }], 1);
    await begin({ name: 'agent' });
    const inOwn = (name: string, run: Work['run'], before?: () => Promise<unknown>): Work => {
      return { name, prepare: () => begin().then(before), run, check: end };
    };
    const commands: Work[] = [
      { name: 'tab new <url>', atMost: 2, run: open, check: close },
      { name: 'tab list', run: () => api('GET', '/tabs') },
      { name: 'tab close', prepare: open, run: close },
      { name: 'tab select', run: () => api('POST', '/tabs/select', { tab: 'about:blank' }) },
      { name: 'session new', run: begin, check: end },
      { name: 'session new --isolated', run: () => begin({ isolated: true }), check: end },
      { name: 'session end', prepare: begin, run: end },
      { name: 'session end, isolated', prepare: () => begin({ isolated: true }), run: end },
      inOwn('session set, the first', set),
      inOwn('session set, again', set, set),
      inOwn('tab new <url>, with settings', open, set),
    ];
    const figures = [...last, ...(await roundTrips(link, commands, 1))];

    const { text } = await connectMcp(tabhold, [process.execPath, repoPath('bin/tabhold.js'), 'mcp', '-s', 'agent']);
    const load = () => text('execute', { code: `await page.goto('${url}')` });
    const tool = (name: string, input: object, expected: RegExp, label = name): Work => {
      return { name: `MCP ${label}`, run: async () => match(await text(name, input), expected) };
    };
    await text('tabs', { action: 'select', tab: 'about:blank' });
    await load();
    const tools: Work[] = [
      tool('execute', { code: 'page.title()' }, /ready/),
      tool('snapshot', {}, /button "Go"/),
      tool('screenshot', {}, /^/),
      tool('timeline', {}, /127\.0\.0\.1/),
      tool('status', {}, /keeper/),
      tool('tabs', {}, /ready/),
      {
        ...tool('tabs', { action: 'new', url: `${url}?new` }, /\?new/, 'tabs, new'),
        check: () => text('tabs', { action: 'close' }),
      },
    ];
    return [...figures, ...(await roundTrips(link, tools, 1))];
  },
};
