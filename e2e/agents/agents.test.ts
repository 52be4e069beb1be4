import { existsSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { repoPath } from '../support/repo.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { connectDevtoolsMcp } from './devtools-mcp.ts';
import { connectMcp } from './mcp-client.ts';

const SHOP = `<title>Shop</title><label>Search <input></label><ul></ul>
<button onclick="document.querySelector('ul').innerHTML += '<li>' + document.querySelector('input').value">Go</button>`;
const CLICKS = '() => "clicks: " + document.querySelectorAll("li").length';

let tabhold: Tabhold;
let site: Site;
let link: FaultyLink;

beforeAll(async () => {
  [tabhold, site, link] = await Promise.all([
    createTabhold(),
    startSite(),
    startChromium().then((each) => startLink(each)),
  ]);
  site.page('/', SHOP);
});

describe('tabhold mcp', () => {
  let mcp: Awaited<ReturnType<typeof connectMcp>>;
  const errorOf = ({ content }) => JSON.parse(content.at(-1).text).error;

  beforeAll(async () => {
    mcp = await connectMcp(tabhold, [...tabhold.command, 'mcp', '--attach', link.url]);
  });

  test('lists its tools before it needs a daemon', async () => {
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      ...['open', 'click', 'fill', 'press'],
      'execute',
      'wait',
      'snapshot',
      'screenshot',
      'tabs',
      'timeline',
      'status',
    ]);
    expect(JSON.stringify(tools).length).toBeLessThan(7000);
    const keywords = tools.flatMap(({ inputSchema: { properties, ...own } }) =>
      [own, ...Object.values(properties!)].flatMap(Object.keys),
    );
    expect(new Set(keywords)).toEqual(new Set(['type', 'required', 'description', 'enum']));
    expect(existsSync(tabhold.home)).toBe(false);
  });

  test('makes one session, in which an agent looks, acts and sees', async () => {
    await Promise.all([mcp.text('execute', { code: `await page.goto('${site.url()}')` }), mcp.text('tabs')]);
    const [, ref] = /button "Go" \[ref=(\w+)\]/.exec(await mcp.text('snapshot', { interactive: true }))!;
    const code = `await page.locator('aria-ref=${ref}').click(); return page.evaluate(${CLICKS})`;
    expect(await mcp.text('execute', { code })).toBe('clicks: 1');
    for (const { content } of [
      await mcp.call('screenshot'),
      await mcp.call('execute', { code: 'page.screenshot()' }),
    ]) {
      const picture = content.find(({ type }) => type === 'image');
      expect([picture.mimeType, atob(picture.data).slice(1, 4)]).toEqual(['image/png', 'PNG']);
    }
    expect(JSON.parse(await mcp.text('status')).sessions).toHaveLength(1);
  });

  test('passes on error codes and fixes, after the output that came first', async () => {
    const thrown = await mcp.call('execute', { code: 'console.log("so far"); throw new Error("sold out")' });
    expect(thrown).toMatchObject({ isError: true, text: expect.stringMatching(/^so far/) });
    expect(errorOf(thrown)).toMatchObject({ code: 'script_error', message: expect.stringContaining('sold out') });
    await mcp.text('tabs', { action: 'close' });
    expect(errorOf(await mcp.call('snapshot'))).toMatchObject({
      code: 'tab_gone',
      fix: expect.stringContaining('the `tabs` tool (action new)'),
    });
    expect(JSON.parse(await mcp.text('tabs', { action: 'new' }))).toMatchObject([{ current: true }]);
  });

  test('takes args as a text or an object, null for an input that is left out, and refuses the rest', async () => {
    for (const args of ['{"name":"Ada"}', { name: 'Ada' }]) {
      expect(await mcp.text('execute', { code: 'args.name', args, timeout: null })).toBe('Ada');
    }
    for (const input of [{ code: '1', args: '[1]' }, { code: '1', timeout: '5' }, {}]) {
      expect(errorOf(await mcp.call('execute', input))).toMatchObject({ code: 'usage' });
    }
  });

  test('cancels the run when the request is cancelled', async () => {
    const latest = async () => (await tabhold.api('GET', '/v1/runs?limit=1'))[0].status;
    const cancel = new AbortController();
    const call = mcp.call('execute', { code: 'await page.locator("#never").click()' }, cancel.signal);
    await expect.poll(latest).toBe('running');
    cancel.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(latest).toBe('cancelled');
  });

  test('reports a lost session before it makes another, and ends its own but not a given one', async () => {
    await tabhold.api('DELETE', '/v1/sessions/-');
    expect(errorOf(await mcp.call('tabs'))).toMatchObject({ code: 'session_not_found' });
    const tabs = await mcp.text('tabs');
    const [{ id }] = (await tabhold.status()).sessions;

    const guest = await connectMcp(tabhold, [...tabhold.command, 'mcp', '-s', id]);
    expect(JSON.parse(await guest.text('tabs'))[0].targetId).toBe(JSON.parse(tabs)[0].targetId);
    await guest.client.close();
    expect((await tabhold.status()).sessions).toHaveLength(1);
    await mcp.client.close();
    await expect.poll(async () => (await tabhold.status()).sessions).toEqual([]);
  });
});

describe('on the facade, unmodified', () => {
  /** The link is cut in the middle of the call's first upstream message, and again in the middle of an answer. */
  async function acrossCuts(call: () => Promise<string>): Promise<void> {
    const before = link.counts.cuts;
    link.resetAfter('up', 20).then(() => link.resetAfter('down', 700));
    await call();
    expect(link.counts.cuts - before).toBe(2);
  }

  test('@playwright/mcp clicks once across a cut link', async () => {
    const { cdpUrl } = await tabhold.newSession('--attach', link.url);
    const server = repoPath('e2e/node_modules/@playwright/mcp/cli.js');
    const mcp = await connectMcp(tabhold, [process.execPath, server, '--cdp-endpoint', cdpUrl], {
      HOME: tabhold.folder,
    });
    await mcp.text('browser_navigate', { url: site.url() });
    const [, target] = /button "Go" \[ref=(\w+)\]/.exec(await mcp.text('browser_snapshot'))!;
    await acrossCuts(() => mcp.text('browser_click', { target }));
    expect(await mcp.text('browser_evaluate', { function: CLICKS })).toContain('"clicks: 1"');
  });

  test('chrome-devtools-mcp clicks once across a cut link', async () => {
    const { cdpUrl } = await tabhold.newSession('--attach', link.url);
    const mcp = await connectDevtoolsMcp(tabhold, cdpUrl, site.url());
    await acrossCuts(() => mcp.click('Go'));
    expect(await mcp.text('evaluate_script', { function: CLICKS })).toContain('"clicks: 1"');
  });
});
