import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { connectPlaywright } from '../support/clients.ts';
import { connectToTab, type Rig, startRig } from './rig.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
  // Keeps the link and its keeper from one test to the next.
  await rig.session();
});

async function openForm(html = '') {
  const session = await rig.session({ pipelineInput: true });
  const { browser, page } = await connectPlaywright(session.cdpUrl);
  await page.goto(rig.site.page('/form', `<input id=field>${html}`));
  await page.focus('input');
  const typed = () => rig.cdp.evaluate(session.tabs[0].targetId, 'field.value');
  return { session, browser, page, typed };
}

test('typing needs no link at all, and a read waits for it', async () => {
  const { session, page, typed } = await openForm();
  const text = 'The quick brown fox jumps over a dog: é日';
  let read: Promise<unknown> | undefined;

  await rig.outage(session, async () => {
    await page.keyboard.type(text);
    read = page.evaluate('field.value');
    expect(await typed()).toBe('');
  });

  expect(await read).toBe(text);
});

test('keys that arrive together are played with the gaps that the client left', async () => {
  const { session, page } = await openForm('<script>times = []; onkeydown = (e) => times.push(e.timeStamp)</script>');

  await rig.outage(session, () => page.keyboard.type('abcd', { delay: 150 }));

  const times: number[] = await page.evaluate('times');
  expect(times).toHaveLength(4);
  expect(times[3] - times[0]).toBeGreaterThan(200);
});

test('a mouse release and Enter are answered only once the page has had them, and a release keeps its gap', async () => {
  const { session, page } = await openForm(
    '<script>seen = []; onmousedown = onmouseup = onkeyup = (e) => seen.push(e.timeStamp)</script>',
  );
  const seen = () => rig.cdp.evaluate(session.tabs[0].targetId, 'seen');
  let clicked: Promise<void> | undefined;
  rig.link.shape({ delayMs: 50 });

  await rig.outage(session, async () => {
    await page.mouse.down();
    await sleep(200);
    clicked = page.mouse.up();
  });
  await clicked;
  const [down, up] = await seen();
  await page.keyboard.press('Enter');

  expect(up - down).toBeGreaterThan(100);
  expect(await seen()).toHaveLength(3);
});

test('a dialog that a key opens is answered, and the keys after it follow', async () => {
  const { session, page } = await openForm(
    '<script>onkeyup = (e) => { if (e.key === "?") field.value += prompt() }</script>',
  );
  page.on('dialog', (dialog) => dialog.accept('yes'));

  await rig.outage(session, () => page.keyboard.type('ok?!'));

  expect(await page.evaluate('field.value')).toBe('ok?yes!');
});

test("a synchronous request in a key's handler is routed", async () => {
  const { page } = await openForm(`<script>onkeyup = () => {
    const request = new XMLHttpRequest();
    request.open('GET', '/routed', false);
    request.send();
    field.value += request.responseText;
  }</script>`);
  await page.route('**/routed', (route) => route.fulfill({ body: '-' }));

  await page.keyboard.type('ab');

  expect(await page.evaluate('field.value')).toBe('a-b-');
});

test('a late failure is reported once, on the next command, and the input after it is not played', async () => {
  const session = await rig.session({ pipelineInput: true });
  const { send, evaluate } = await connectToTab(session);
  await evaluate('document.body.innerHTML = "<input id=field>"; field.focus()');

  await rig.outage(session, async () => {
    await send('Input.insertText', { text: 'before' });
    expect(await send('Input.dispatchKeyEvent', { type: 'nonsense' })).toEqual({});
    await send('Input.insertText', { text: 'after' });
  });

  await expect(evaluate('field.value')).rejects.toThrow(/An earlier Input.dispatchKeyEvent failed: .*nonsense/);
  expect(await evaluate('field.value')).toBe('before');
});

test('a client that sends nothing but input hears of a failure too', async () => {
  const { send } = await connectToTab(await rig.session({ pipelineInput: true }));
  await send('Input.dispatchKeyEvent', { type: 'nonsense' });

  await expect.poll(() => send('Input.insertText', { text: 'x' }).catch(String)).toMatch(/An earlier/);
});

test('a clean disconnect waits for the queue', async () => {
  const { session, browser, page, typed } = await openForm();

  await rig.outage(session, async () => {
    await page.keyboard.type('parting words', { delay: 10 });
    await browser.close();
  });

  await expect.poll(typed).toBe('parting words');
});

test('the end of a run waits for the queue', async () => {
  const { session, typed } = await openForm();
  await rig.tabhold.text('exec', '-s', session.id, '-e', 'page.title()');
  rig.link.shape({ delayMs: 150 });

  await rig.tabhold.text('exec', '-s', session.id, '-e', 'await page.keyboard.type("all of it", { delay: 20 })');

  expect(await typed()).toBe('all of it');
});

test('closing a tab waits for its input', async () => {
  const { session, page } = await openForm(
    '<script>onkeyup = () => localStorage.typed = field.value; localStorage.clear()</script>',
  );
  let closed: Promise<void> | undefined;

  await rig.outage(session, async () => {
    await page.keyboard.type('last', { delay: 50 });
    closed = page.close();
  });
  await closed;

  const reader = await rig.cdp.openTab(rig.site.url('/reader'));
  await expect.poll(() => rig.cdp.evaluate(reader, 'localStorage.typed')).toBe('last');
});
