import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { connectMcp } from './mcp-client.ts';

const LINKS = Array.from({ length: 3000 }, (_, index) => `<li><a href="/item/${index}">Item ${index}.</a>`).join('');
const NOISE = `<body style="margin:0"><canvas width=1200 height=3500></canvas><script>
  const context = document.querySelector('canvas').getContext('2d'), image = context.createImageData(1200, 3500);
  for (let at = 0; at < image.data.length; at++) image.data[at] = at % 4 === 3 ? 255 : Math.random() * 256;
  context.putImageData(image, 0, 0);</script>`;

let tabhold: Tabhold;
let site: Site;
let mcp: Awaited<ReturnType<typeof connectMcp>>;

const open = (path: string) =>
  mcp.text('execute', { code: 'await page.goto(args.url)', args: { url: site.url(path) } });
const pathIn = (text: string) => /is in (\S+?)\]?$/m.exec(text)![1];

beforeAll(async () => {
  [tabhold, site] = await Promise.all([createTabhold(), startSite()]);
  site.page('/shop', `<nav><button onclick="this.after('Paid')">Check out</button></nav><input aria-label="Note">`);
  site.page('/list', `<ul>${LINKS}</ul>`);
  site.page('/noise', NOISE);
  await tabhold.newSession();
  mcp = await connectMcp(tabhold, [...tabhold.command, 'mcp', '-s', '-']);
});

test.runIf(SOAK)(
  'a call that would outlast its client leaves the run going, to be waited for or cancelled',
  async () => {
    const hasty = await connectMcp(tabhold, [...tabhold.command, 'mcp', '-s', '-', '--answer-within', '1500ms']);
    const begin = async (file: string) => {
      const code = `console.log('so far'); while (!require('fs').existsSync('${file}')) await page.waitForTimeout(20); return 7`;
      return /^so far\s+Run (\w+) has not finished/.exec(await hasty.text('execute', { code }))![1];
    };
    const run = await begin('go');
    expect((await hasty.call('snapshot')).text).toContain('There was no answer in');
    writeFileSync(join(tabhold.folder, 'go'), '');
    expect(await mcp.text('wait', { run })).toBe('so far\n\n7');
    expect((await mcp.call('wait', { run: await begin('never'), cancel: true })).text).toContain('"code":"cancelled"');
  },
);

test('results too large for a client are cut or scaled, with the path of the whole', async () => {
  const cut = await mcp.text('execute', { code: `'\\0'.repeat(3e6)` });
  expect(cut.length).toBeLessThan(51_000);
  expect(readFileSync(pathIn(cut))).toHaveLength(3e6);

  await open('/noise');
  const { content, text } = await mcp.call('screenshot', { fullPage: true });
  expect(content[0]).toMatchObject({ type: 'image', mimeType: 'image/jpeg' });
  expect(atob(content[0].data).length).toBeLessThanOrEqual(2 ** 20);
  expect(readFileSync(pathIn(text)).length).toBeGreaterThan(10 * 2 ** 20);
});

test('a large snapshot is capped over MCP, and can be searched', async () => {
  await open('/list');
  const capped = await mcp.text('snapshot');
  expect(capped.length).toBeLessThan(20_200);
  expect(capped).toMatch(/\[\d+ more lines\. Narrow it with find/);
  expect(await mcp.text('snapshot', { find: 'item 2999.' })).toMatch(
    /^- list.*\n +- listitem.*\n +- link "Item 2999\.".*\n +- \/url: \/item\/2999$/,
  );
});

test('a snapshot can be of a part or of the changes, and says when it is empty', async () => {
  await open('/shop');
  const [, nav] = /navigation \[ref=(\w+)\]/.exec(await tabhold.text('snapshot'))!;
  expect(await tabhold.run('snapshot', '--diff')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('Nothing has changed'),
  });
  await mcp.text('execute', { code: `await page.locator('button').dispatchEvent('click')` });
  expect(await tabhold.text('snapshot', '--diff')).toMatch(/navigation.*\n\+ +- text: Paid$/);
  for (const root of [nav, 'nav']) {
    expect(await tabhold.text('snapshot', '--root', root)).toMatch(/^- navigation.*\n.*Check out.*\n.*Paid$/);
  }
  expect((await tabhold.run('snapshot', '--root', 'table')).stderr).toContain("locator('table') matches 0");
  expect(await mcp.text('snapshot', { find: 'teapot' })).toBe('Nothing in the snapshot has the text "teapot".');
});

test('arguments stay text, may come from the environment, and are part of what a run id stands for', async () => {
  const exec = (note: string) => ['exec', '--run-id', 'once', '--arg', `note=${note}`, '--arg', 'PATH', '-e', 'args'];
  const note = '"; process.exit() //=\n';
  expect(JSON.parse(await tabhold.text(...exec(note)))).toEqual({ note, PATH: expect.stringContaining('/bin') });
  expect((await tabhold.run(...exec('other'))).stderr).toContain('was used for other code or args');
  expect(await tabhold.run('exec', '--arg', 'NOT_SET_ANYWHERE', '-e', '1')).toMatchObject({ code: 2 });
});

test("each of Playwright's objects is one line, returned or logged", async () => {
  const code = `const [error] = await Promise.all([context.waitForEvent('weberror'),
      page.evaluate(() => { console.warn('two\\nlines'); setTimeout(() => { throw new Error('oh') }) })]);
    const all = [(await page.consoleMessages()).at(-1), error, page.mouse, page.keyboard, page.clock, page.coverage,
      page.frameLocator('iframe'), await page.request.get(page.url())];
    console.log([error, page.mouse, { own: 1 }]);
    return all`;
  const { value, output } = JSON.parse(await tabhold.text('exec', '--json', '-e', code));
  expect(value).toEqual([
    '[ConsoleMessage warning: two lines]',
    '[WebError Error: oh]',
    ...['[Mouse]', '[Keyboard]', '[Clock]', '[Coverage]', '[FrameLocator]'],
    `[APIResponse 200 ${site.url('/shop')}]`,
  ]);
  expect(output).toBe('[ [WebError Error: oh], [Mouse], { own: 1 } ]\n');
});

test("a run's notes say what it caused, and a failed run's end with the timeline", async () => {
  site.route('/broken', (_, response) => response.writeHead(500).end());
  site.download('/report.csv', 'a,b');
  site.page(
    '/busy',
    `<a href="/report.csv">Export</a><button onclick="alert('Sure?'); window.open('/shop')">More</button>
    <img src="/broken"><script>console.error('first'); null.second</script>`,
  );
  const opened = await open('/busy');
  expect(opened).toContain(`1 navigation: ${site.url('/busy')} (200)`);
  expect(opened).toContain('2 console errors, the first: first');
  expect(opened).toContain(`1 failed request: GET ${site.url('/broken')} (500)`);

  const notesOf = async (code: string) => (await tabhold.run('exec', '-e', code)).stderr;
  const more = `await Promise.all([page.click('button'), page.waitForEvent('popup').then((it) => it.waitForLoadState())])`;
  expect(await notesOf(more)).toMatch(/^1 new tab: \w+ at .*\/shop.*\n1 dialog: alert: Sure\?$/m);
  expect(await notesOf(`await page.click('a')`)).toMatch(/^1 download: report\.csv .* browser's own download folder/m);
  expect(await notesOf('1 + 1')).toBe('');
  expect(await notesOf('throw 1')).toMatch(/The timeline ends with:\n.*download report\.csv/s);
});

test('a handoff is answered at once, with the address for the person', async () => {
  const [, run] = /^Pay\nOpen http:\S+ .*Run (\w+) waits for the person/s.exec(
    await mcp.text('execute', { code: `handoff('Pay')` }),
  )!;
  expect((await mcp.call('wait', { run, cancel: true })).text).toContain('waiting for a person');
});
