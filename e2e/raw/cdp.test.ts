import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { type Saboteur, startSaboteur } from './saboteur.ts';

const COUNT = 'window.count = (window.count ?? 0) + 1';
const ADD_SCRIPT = 'Page.addScriptToEvaluateOnNewDocument';

let chromium: Chromium;
let site: Site;
let tabhold: Tabhold;
let saboteur: Saboteur;
let link: FaultyLink;
let id: string;
let tab: string;

beforeAll(async () => {
  [chromium, site] = await Promise.all([startChromium(), startSite()]);
});

/** The answer's body, be it a reply or an error. */
async function cdp(method: string, params: object = {}, more: object = {}): Promise<any> {
  return (await tabhold.fetch('POST', `/v1/sessions/${id}/cdp`, { method, params, ...more })).json();
}

const evaluate = (expression: string, more?: object) =>
  cdp('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true }, more);
const inPage = async (expression: string) => (await chromium.cdp()).evaluate(tab, expression);
const isCount = ({ params }) => params?.expression === COUNT;
const tabCount = async () => (await (await chromium.cdp()).pages()).length;

async function openSession(request: object): Promise<void> {
  const session = await tabhold.api('POST', '/v1/sessions', request);
  id = session.id;
  tab = session.tabs[0].targetId;
}

async function load(path: string): Promise<void> {
  await cdp('Page.navigate', { url: site.url(path) });
  await expect.poll(() => inPage('document.title')).toBe(path);
}

async function setRestorableState(): Promise<void> {
  await cdp('Page.enable');
  await cdp('Network.enable');
  await cdp(ADD_SCRIPT, { source: 'window.runs = (window.runs ?? 0) + 1', runImmediately: true });
  await cdp('Network.setExtraHTTPHeaders', { headers: { 'x-raw': 'kept' } });
  await cdp('Emulation.setTimezoneOverride', { timezoneId: 'Asia/Tokyo' });
  await cdp('Emulation.setDeviceMetricsOverride', { width: 321, height: 234, deviceScaleFactor: 1, mobile: false });
}

async function expectRestoredState(): Promise<void> {
  const state = '[window.runs, new Date(0).getHours(), innerWidth]';
  await expect.poll(() => inPage(state)).toEqual([1, 9, 321]);
  await load('/restored');
  expect(await inPage(state)).toEqual([1, 9, 321]);
  expect(site.requests.at(-1).headers['x-raw']).toBe('kept');
}

describe('on a direct link', () => {
  beforeAll(async () => {
    [tabhold, saboteur] = await Promise.all([createTabhold(), startSaboteur(chromium)]);
    link = await startLink(saboteur);
    await tabhold.text('daemon', 'start');
  });
  beforeEach(() => openSession({ attach: link.via(saboteur.url), link: 'direct' }));

  test('calls share one CDP session with the current tab, and --browser goes to the browser', async () => {
    const { result } = await tabhold.json('cdp', '-s', id, 'Runtime.evaluate', '{"expression":"({ kept: 42 })"}');
    const use = { objectId: result.objectId, functionDeclaration: 'function () { return this.kept }' };
    expect(await cdp('Runtime.callFunctionOn', use)).toMatchObject({ result: { result: { value: 42 } }, warnings: [] });
    const { targetInfos } = await tabhold.json('cdp', '-s', id, '--browser', 'Target.getTargets');
    expect(targetInfos.map(({ targetId }) => targetId)).toEqual([tab]);
  });

  test("the browser's refusal is a cdp_error, and Browser.close is not sent", async () => {
    expect((await cdp('Page.navigate')).error).toMatchObject({
      code: 'cdp_error',
      message: expect.stringContaining('url'),
    });
    expect((await cdp('Browser.close', {}, { browser: true })).error.code).toBe('unsupported');
    expect((await evaluate('1')).result.result.value).toBe(1);
  });

  test.each([
    ['unannounced', false],
    ['announced as the command crosses', true],
  ])('after a detach that is %s, state is restored and the command runs once', async (_, announced) => {
    await setRestorableState();
    const tabs = await tabCount();
    saboteur.detachBefore(isCount, { announced });
    expect(await evaluate(COUNT)).toMatchObject({
      result: { result: { value: 1 } },
      warnings: [expect.stringContaining('Network.setExtraHTTPHeaders')],
    });
    await expectRestoredState();
    expect(await tabCount()).toBe(tabs);
  });

  test('callers that find the CDP session gone share one recovery', async () => {
    await cdp('Page.enable');
    const from = saboteur.commands.length;
    saboteur.detachBefore(isCount);
    link.shape({ delayMs: 50 });
    const answers = await Promise.all(Array.from({ length: 8 }, () => evaluate(COUNT)));
    link.shape();
    expect(answers.map(({ result }) => result.result.value).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    const sent = (name: string) => saboteur.commands.slice(from).filter(({ method }) => method === name);
    expect(sent('Target.attachToTarget')).toMatchObject([{ params: { targetId: tab } }]);
    expect(sent('Page.enable')).toHaveLength(1);
  });

  test('a command is retried only once', async () => {
    saboteur.detachBefore(isCount, { times: 2 });
    expect((await evaluate(COUNT)).error).toMatchObject({
      code: 'cdp_error',
      message: expect.stringContaining('did not run'),
    });
    expect((await evaluate(COUNT)).result.result.value).toBe(1);
  });

  test('what was removed stays removed, and a script keeps its identifier', async () => {
    const add = async (name: string) => (await cdp(ADD_SCRIPT, { source: `window.name += '${name}'` })).result;
    await cdp('Page.enable');
    const [a, b] = [await add('a'), await add('b'), await add('c')];
    await cdp('Page.removeScriptToEvaluateOnNewDocument', a);
    await cdp('Fetch.enable');
    await cdp('Fetch.disable');
    await cdp('Target.detachFromTarget', { targetId: tab }, { browser: true });
    await add('d');
    expect(await cdp('Page.removeScriptToEvaluateOnNewDocument', b)).toEqual({ result: {}, warnings: [] });
    await load('/scripts');
    expect(await inPage('window.name')).toBe('cd');
  });

  test('state that cannot be restored is an error, once, and the command does not run', async () => {
    await setRestorableState();
    await cdp('Fetch.enable', { patterns: [{ urlPattern: '*/paused' }] });
    await cdp('Runtime.addBinding', { name: 'bound' });
    saboteur.detachBefore(isCount);
    expect((await evaluate(COUNT)).error).toMatchObject({
      code: 'cdp_error',
      message: expect.stringMatching(/Fetch\.enable, Runtime\.addBinding cannot be restored.*did not run/),
    });
    expect((await evaluate(COUNT)).result.result.value).toBe(1);
    await expectRestoredState();
  });

  test('a closed tab is tab_gone, and no other is opened or used', async () => {
    const { result } = await cdp('Target.createTarget', { url: 'about:blank' }, { browser: true });
    const waiting = evaluate('new Promise(() => { window.began = true })');
    await expect.poll(() => inPage('window.began')).toBe(true);
    const tabs = await tabCount();
    await (await chromium.cdp()).send('Target.closeTarget', { targetId: tab });
    expect((await waiting).error.code).toMatch(/outcome_unknown|cdp_error/);
    await expect.poll(tabCount).toBe(tabs - 1);
    expect(
      await tabhold.error('cdp', '-s', id, 'Runtime.evaluate', JSON.stringify({ expression: COUNT })),
    ).toMatchObject({
      code: 'tab_gone',
      exit: 4,
    });
    expect(await (await chromium.cdp()).evaluate(result.targetId, 'window.count')).toBeUndefined();
    expect(await tabCount()).toBe(tabs - 1);
  });

  test('a command cut off by a drop is not sent again, and the next one finds the state restored', async () => {
    await setRestorableState();
    const cut = evaluate(`${COUNT}; new Promise(() => {})`);
    await expect.poll(() => inPage('window.count')).toBe(1);
    link.reset();
    expect((await cut).error.code).toBe('outcome_unknown');
    expect(await evaluate('window.count')).toMatchObject({
      result: { result: { value: 1 } },
      warnings: [expect.stringContaining('Restored')],
    });
    await expectRestoredState();
  });

  test('a new daemon restores what calls to the old one had set', async () => {
    await setRestorableState();
    await tabhold.killDaemon();
    const { stderr, code } = await tabhold.run('cdp', '-s', id, 'Page.getFrameTree');
    expect([code, stderr]).toEqual([0, expect.stringContaining('Restored')]);
    await expectRestoredState();
  });

  test('a timeout says that the command is unanswered', async () => {
    await evaluate('1');
    const { error } = await evaluate('new Promise(() => {})', { timeoutMs: 200 });
    expect(error).toMatchObject({ code: 'timeout', message: expect.stringContaining('still unanswered') });
  });
});

describe('on a keeper link', () => {
  beforeAll(async () => {
    [tabhold, link] = await Promise.all([createTabhold(), startLink(chromium)]);
    await tabhold.text('daemon', 'start');
    await openSession({ attach: link.url, link: 'keeper' });
  });

  test.runIf(SOAK)('an outage longer than the timeout loses neither the answer nor any state', async () => {
    await cdp('Runtime.addBinding', { name: 'bound' });
    const answer = evaluate(`${COUNT}; new Promise((resolve) => { window.finish = resolve })`, { timeoutMs: 2000 });
    await expect.poll(() => inPage('window.count')).toBe(1);
    link.refuse();
    await inPage('new Promise((resolve) => setTimeout(resolve, 2100)).then(() => finish(count))');
    await link.restore();
    expect(await answer).toMatchObject({ result: { result: { value: 1 } }, warnings: [] });
    expect(await evaluate('typeof bound')).toMatchObject({ result: { result: { value: 'function' } }, warnings: [] });
  });
});
