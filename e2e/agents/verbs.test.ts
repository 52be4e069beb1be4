import { beforeAll, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { connectMcp } from './mcp-client.ts';

const SHOP = `<h1>Shop</h1><form action="/found"><input aria-label="Search" name="q"></form><ul></ul>
<button onclick="fetch('/price').then((it) => it.text()).then((text) => document.querySelector('ul').append(text))">Price</button>
<p hidden>Price</p>`;

let tabhold: Tabhold;
let site: Site;

const refOf = (name: string, tree: string) => new RegExp(`"${name}".*\\[ref=(\\w+)\\]`).exec(tree)![1];

beforeAll(async () => {
  [tabhold, site] = await Promise.all([createTabhold(), startSite()]);
  site.page('/', SHOP);
  site.page('/found', `<h1>Found</h1><script>document.write(new URLSearchParams(location.search).get('q'))</script>`);
  site.route('/price', (_, response) => void setTimeout(() => response.end('12 euros'), 400));
});

test('open makes the first session, and each step prints what came of it', async () => {
  expect(await tabhold.error('click', 'e1')).toMatchObject({ code: 'session_not_found' });
  expect(await tabhold.error('open', site.url(), '-s', 'mistyped')).toMatchObject({ code: 'session_not_found' });
  const opened = await tabhold.run('open', site.url().replace('http://', ''));
  expect(opened.stderr).toMatch(/Made the session "default".*1 navigation/s);
  const clicked = await tabhold.text('click', refOf('Price', opened.stdout));
  expect(clicked).toMatch(/^\+ .*12 euros/m);
  expect(clicked).not.toContain('Shop');

  const text = `"'); \`\${tea}\` \\ ü`;
  await tabhold.text('fill', 'input', '--env', 'WORD', { env: { WORD: text } });
  const found = await tabhold.text('press', 'Enter');
  expect(found).toMatch(/^- .*heading "Found"/s);
  expect(found).not.toContain('Shop');
  expect(await tabhold.text('exec', '-e', `new URL(page.url()).searchParams.get('q')`)).toBe(text);
  expect(await tabhold.text('press', 'Shift')).toBe('Done. The snapshot has not changed.');
});

test('a step that cannot be taken says why, and names no script', async () => {
  expect((await tabhold.error('click', 'e1')).message).toMatch(/The ref e1 is stale.*Take a new snapshot\.$/);
  expect((await tabhold.error('press', 'Entr')).message).toMatch(/Unknown key: "Entr"$/);
  expect(await tabhold.error('fill', 'input')).toMatchObject({ exit: 2 });
  expect(await tabhold.error('open', 'http://')).toMatchObject({ exit: 2 });
  await tabhold.text('session', 'end', 'default');
});

test('the same steps are tools of MCP, here with the engine in the browser', async () => {
  const mcp = await connectMcp(tabhold, [...tabhold.command, 'mcp', '--attach', (await startChromium()).url]);
  const tree = await mcp.text('open', { url: site.url() });
  expect(await mcp.text('click', { target: 'text=Price' })).toMatch(/^\+ .*12 euros/m);
  expect(await mcp.text('fill', { target: refOf('Search', tree), text: 'kettle' })).toMatch(/^\+ .*"Search".*kettle/m);
  expect(await mcp.text('press', { key: 'Enter' })).toMatch(/heading "Found".*kettle.*1 navigation/s);
});
