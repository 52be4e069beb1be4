import { beforeAll, expect, test } from 'vitest';
import { connectMcp } from '../agents/mcp-client.ts';
import { ScriptedSession } from '../executor/scripted-session.ts';
import { CHANGE_WORD, cataloguePage, INSERT_ITEM } from '../support/catalogue.ts';
import { connectPlaywright } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import { connectToTab, type Rig, startRig } from './rig.ts';

const DOM_SNAPSHOT = { computedStyles: ['display', 'cursor'], includeDOMRects: true, includePaintOrder: true };

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});

/** A session on the catalogue, over a link that is far enough to count as slow. */
async function open(items = SOAK ? 4000 : 1500) {
  const session = await rig.session();
  const tab = session.tabs[0].targetId;
  const scripted = new ScriptedSession(rig.tabhold, session.id, session.cdpUrl, tab);
  const view = () => rig.tabhold.api('GET', `/v1/sessions/${session.id}`);
  await until('the engine', async () => (await view()).engine.why === 'the link has a keeper');
  await scripted.value(`await page.goto('${rig.site.page('/catalogue', cataloguePage(items))}'); return`);
  rig.link.shape({ delayMs: 8 });
  return { session, scripted, change: (script: string) => rig.cdp.evaluate(tab, script) };
}

async function counted<T>(work: () => Promise<T>, direction: 'up' | 'down' = 'down') {
  const before = rig.link.counts[direction];
  const value = await work();
  return { value, bytes: rig.link.counts[direction] - before };
}

test.runIf(SOAK)(
  'a snapshot of a page that has changed a little moves a twentieth of the bytes, whoever takes it',
  async () => {
    const { session, scripted, change } = await open();
    const { page } = await connectPlaywright(session.cdpUrl);
    const { send } = await connectToTab(session);
    const takers: Record<string, () => Promise<unknown>> = {
      'engine, refs': async () => (await scripted.post('snapshot', {})).snapshot,
      engine: () => scripted.value('(await page.locator("body").ariaSnapshot()).match(/changed|brass/g)'),
      'AX tree': () => send('Accessibility.getFullAXTree'),
      DOM: () => send('DOMSnapshot.captureSnapshot', DOM_SNAPSHOT),
    };
    const wholeBytes: Record<string, number> = {};
    for (const [name, take] of Object.entries(takers)) wholeBytes[name] = (await counted(take)).bytes;
    // Its tree is the engine's, which has crossed already.
    takers.connectOverCDP = () => page.locator('body').ariaSnapshot();
    wholeBytes.connectOverCDP = wholeBytes.engine;
    await takers.connectOverCDP();

    for (const [script, word] of [
      [CHANGE_WORD, 'changed'],
      [INSERT_ITEM, 'brass'],
    ]) {
      await change(script);
      for (const [name, take] of Object.entries(takers)) {
        const { value, bytes } = await counted(take);
        expect(JSON.stringify(value).includes(word), name).toBe(true);
        expect.soft(bytes, `${name}, ${word}`).toBeLessThan(wholeBytes[name] / 20);
      }
    }
  },
  60_000,
);

test('what is restored is what the browser said, also for a new client and after a cut in the middle', async () => {
  const { session, change } = await open(500);
  const straight = await rig.cdp.attach(session.tabs[0].targetId);
  const expectSame = async (send, method: string, params = {}) => {
    const { value, bytes } = await counted(() => send(method, params));
    expect(JSON.stringify(value) === JSON.stringify(await rig.cdp.send(method, params, straight))).toBe(true);
    return bytes;
  };
  const first = await connectToTab(session);
  await expectSame(first.send, 'DOMSnapshot.captureSnapshot', DOM_SNAPSHOT);
  const pictureBytes = await expectSame(first.send, 'Page.captureScreenshot');
  await first.client.close();

  const { send } = await connectToTab(session);
  expect(await expectSame(send, 'Page.captureScreenshot')).toBeLessThan(pictureBytes / 20);
  await change(INSERT_ITEM);
  const cut = rig.link.resetAfter('down', 600);
  await expectSame(send, 'DOMSnapshot.captureSnapshot', DOM_SNAPSHOT);
  await cut;
});

test('a large command goes up once, also from another client', async () => {
  const { session } = await open(1);
  const text = cataloguePage(3000);
  const upload = async (end: string) => {
    const { evaluate } = await connectToTab(session);
    return counted(() => evaluate(`${JSON.stringify(text + end)}.length`), 'up');
  };
  const [first, second] = [await upload(''), await upload('more')];
  expect(second.value).toBe(text.length + 4);
  expect(second.bytes).toBeLessThan(first.bytes / 20);
});

test('a narrowed snapshot moves about what it prints, the first time too', async () => {
  const { scripted, change } = await open(1500);
  // Other words than any that have crossed.
  await change(`document.body.innerHTML = document.body.innerHTML.replace(/<a href.*?>|<.a>/g, '').toUpperCase()`);
  const look = async (options: object) => {
    const { value, bytes } = await counted(() => scripted.post('snapshot', options));
    expect(bytes).toBeLessThan(value.snapshot.length + 2000);
    return value.snapshot;
  };
  expect(await look({ find: 'item 777:' })).toMatch(/listitem \[ref=e\d+\]: "ITEM 777: /);
  expect(await look({ interactive: true })).toMatch(/^- textbox \[ref=e\d+\]\n- button "SEARCH" \[ref=e\d+\]$/);
  await change(CHANGE_WORD);
  expect(await look({ diff: true })).toMatch(/\n- .*ITEM 750: .*\n\+ .*changed 750: .*$/);
  expect(await look({ maxChars: 300 })).toMatch(/\[\d+ more lines/);
  expect(await scripted.value('snapshot({ interactive: true, maxChars: Infinity })')).toMatch(/"SEARCH" \[ref=e\d+\]$/);
  expect((await scripted.run('snapshot({ find: /item/ })')).error.message).toMatch('`find` is a text');
});

test("from a far browser MCP's screenshot is a JPEG, and a script's own is as it asked", async () => {
  const session = await rig.session();
  const mcp = await connectMcp(rig.tabhold, [...rig.tabhold.command, 'mcp', '-s', session.id]);
  const typeOf = async (tool: string, input = {}) =>
    (await mcp.call(tool, input)).content.find(({ type }) => type === 'image').mimeType;
  await mcp.text('execute', { code: '0' });
  rig.link.shape({ delayMs: 30 });
  // A new socket is pinged at once.
  rig.link.reset();
  await until('a slow ping', async () => (await rig.browser(session)).link.rttMs >= 60);
  expect(await typeOf('screenshot')).toBe('image/jpeg');
  expect(await typeOf('execute', { code: 'page.screenshot()' })).toBe('image/png');
});
