import { beforeEach, describe, expect, test } from 'vitest';
import { ShortCut } from './short-cut.ts';

/** A short cut whose engine has been told of the page `P`. */
class Bench {
  readonly engine: any[] = [];
  readonly broker: any[] = [];
  readonly browser: any[] = [];
  readonly reported: any[] = [];
  opened: boolean | undefined = true;
  terms: any;
  readonly #shortCut = new ShortCut({
    ruled: new Set(['DOM.setFileInputFiles', 'Emulation.setEmulatedMedia', 'Runtime.runIfWaitingForDebugger']),
    toEngine: (text) => this.engine.push(JSON.parse(text)),
    toBroker: (text) => this.broker.push(JSON.parse(text)),
    replyToBroker: (text) => this.broker.push(JSON.parse(text)),
    toBrowser: (_header, text) => this.browser.push(JSON.parse(text)),
    take: (sessionId) => sessionId !== 'B',
    isOpened: () => this.opened,
    terms: () => this.terms,
    report: (ran) => this.reported.push(ran),
  });

  constructor() {
    this.fromBroker(attached('P'));
    this.engine.length = 0;
  }

  send(id: number, method: string, sessionId: string | null = 'P', params?: object): void {
    this.#shortCut.fromEngine(JSON.stringify({ id, method, params, sessionId: sessionId ?? undefined }));
  }

  /** The broker forwards a command of the engine. */
  forward(clientId: number, method: string, sessionId = 'P'): void {
    const command = { id: 1e9 + clientId, method, sessionId };
    this.#shortCut.forwarded({ type: 'command', ...command, clientId }, JSON.stringify(command));
  }

  fromBroker(message: object): void {
    this.#shortCut.fromBroker(JSON.stringify(message));
  }

  /** Says whether it went on to the broker. */
  fromBrowser(message: object): boolean {
    return !this.#shortCut.fromBrowser(Buffer.from(JSON.stringify(message)).toString('latin1'));
  }
}

const attached = (child: string, sessionId?: string) => ({
  method: 'Target.attachedToTarget',
  params: {
    sessionId: child,
    targetInfo: { type: 'page', targetId: `tab ${child}`, url: '' },
    waitingForDebugger: true,
  },
  sessionId,
});
const methods = (messages: any[]) => messages.map(({ method }) => method);

let bench: Bench;

beforeEach(() => {
  bench = new Bench();
});

test('a command without a rule, its reply and its events never reach the broker', () => {
  bench.send(7, 'Runtime.evaluate');
  const messages = [
    { method: 'Page.one', params: { text: 'é😀' }, sessionId: 'P' },
    { id: bench.browser[0].id, result: {}, sessionId: 'P' },
  ];

  expect(messages.map((message) => bench.fromBrowser(message))).toEqual([false, false]);
  expect([bench.engine, bench.broker]).toEqual([[messages[0], { ...messages[1], id: 7 }], []]);
});

test.each([
  ['has a rule', 'DOM.setFileInputFiles', 'P'],
  ['is browser-wide', 'Target.exposeDevToolsProtocol', 'P'],
  ['is not flat', 'Target.setAutoAttach', 'P'],
  ["detaches what is not the sender's child", 'Target.detachFromTarget', 'P'],
  ['is on a CDP session that was never announced', 'Runtime.evaluate', 'X'],
  ['is on a browser-level CDP session', 'Fetch.enable', 'B'],
])('a command that %s goes only to the broker', (_, method, sessionId) => {
  bench.fromBroker(attached('B'));
  bench.send(1, method, sessionId, { sessionId: 'P' });

  expect([methods(bench.broker), bench.browser]).toEqual([[method], []]);
});

test('commands keep their order around one with a rule, but for those that may unblock it', () => {
  bench.send(1, 'DOM.setFileInputFiles');
  bench.send(2, 'Page.submit');
  bench.send(3, 'DOM.setFileInputFiles');
  bench.send(4, 'Page.last');
  bench.send(5, 'Page.handleJavaScriptDialog');
  expect(bench.broker.map(({ id }) => id)).toEqual([1]);

  bench.forward(1, 'DOM.setFileInputFiles');
  expect(methods(bench.browser)).toEqual(['Page.handleJavaScriptDialog', 'DOM.setFileInputFiles', 'Page.submit']);
  bench.fromBroker({ id: 3, error: { message: 'refused' }, sessionId: 'P' });

  expect(methods(bench.browser).slice(3)).toEqual(['Page.last']);
});

test("the reply to a forwarded command does not wait for the broker's, and comes once", () => {
  bench.send(1, 'Browser.getWindowForTarget');
  bench.forward(1, 'Browser.getWindowForTarget', 'HOME');
  const reply = { id: 1, result: { windowId: 5 }, sessionId: 'P' };

  expect(bench.fromBrowser({ ...reply, id: 1e9 + 1, sessionId: 'HOME' })).toBe(true);
  expect(bench.engine).toEqual([reply]);
  bench.fromBroker(reply);
  expect(bench.engine).toEqual([reply]);
});

test('a frame is announced and released here, once each, and the broker is told of both', () => {
  expect(bench.fromBrowser(attached('F', 'P'))).toBe(true);
  bench.send(1, 'Runtime.runIfWaitingForDebugger', 'F');
  bench.fromBroker(attached('F', 'P'));
  bench.forward(bench.broker[0].id, 'Runtime.runIfWaitingForDebugger', 'F');
  bench.fromBroker({ id: bench.broker[0].id, result: {}, sessionId: 'F' });

  expect(methods(bench.engine)).toEqual(['Target.attachedToTarget']);
  expect(methods(bench.browser)).toEqual(['Runtime.runIfWaitingForDebugger']);
  expect(bench.broker).toMatchObject([{ method: 'Runtime.runIfWaitingForDebugger' }, { id: 1e9, result: {} }]);
});

test.each([
  [true, 'browser'],
  [false, 'engine'],
  [undefined, 'broker'],
])('while a tab is set up, with opened %s, its colour scheme goes no further than the %s', (opened, place) => {
  bench.opened = opened;
  bench.send(1, 'Emulation.setEmulatedMedia');

  expect(['browser', 'engine', 'broker'].filter((name) => bench[name].length > 0)).toEqual([place]);
});

test('a command beyond 10,000 unanswered ones is refused', () => {
  for (let id = 1; id <= 10_001; id++) bench.send(id, 'Runtime.evaluate');

  expect([bench.browser.length, bench.engine]).toMatchObject([10_000, [{ id: 10_001, error: {} }]]);
});

test("a page's end fails what was under way in it and in its frames, and takes their grants", () => {
  bench.fromBrowser(attached('F', 'P'));
  bench.send(1, 'Runtime.evaluate', 'F');
  bench.fromBroker({ method: 'Target.detachedFromTarget', params: { sessionId: 'P' } });
  bench.send(2, 'Runtime.evaluate', 'F');

  expect(bench.engine.slice(1)).toMatchObject([{ method: 'Target.detachedFromTarget' }, { id: 1, error: {} }]);
  expect(bench.broker).toMatchObject([{ id: 2 }]);
});

test('the detach of a child that has ended is refused here, and holds up nothing', () => {
  bench.send(1, 'Target.detachFromTarget', 'P', { sessionId: 'ended' });
  bench.send(2, 'Page.enable');

  expect([bench.engine, bench.broker, bench.browser]).toMatchObject([[{ id: 1, error: {} }], [], [{}]]);
});

describe('a context that the engine has made', () => {
  const atRoot = (id: number, method: string, params: object) => bench.send(id, method, null, params);
  const answerLast = (result: object) => bench.fromBrowser({ id: bench.browser.at(-1).id, result, sessionId: 'HOME' });

  beforeEach(() => {
    const downloads = { behavior: 'allowAndName', downloadPath: '/staging' };
    bench.terms = { home: 'HOME', control: 'CONTROL', attacher: 'A', makesContexts: true, personal: true, downloads };
    atRoot(1, 'Target.createBrowserContext', { disposeOnDetach: false });
    answerLast({ browserContextId: 'own' });
  });

  test('ends with its CDP session, and the broker is told of it', () => {
    expect(bench.browser).toMatchObject([{ sessionId: 'HOME', params: { disposeOnDetach: true } }]);
    expect(bench.reported).toMatchObject([{ result: { browserContextId: 'own' } }]);
    expect([bench.engine, bench.broker]).toEqual([[{ id: 1, result: { browserContextId: 'own' } }], []]);
  });

  test.each([
    ['Storage.getCookies', {}],
    ['Storage.getCookies', { browserContextId: 'foreign' }],
    ['Browser.grantPermissions', { browserContextId: 'foreign' }],
    ['Browser.setDownloadBehavior', { browserContextId: 'foreign', behavior: 'deny' }],
    ['Target.disposeBrowserContext', { browserContextId: 'foreign' }],
    ['Target.createTarget', { url: 'about:blank' }],
    ['Target.createTarget', { url: 'https://a.test/', browserContextId: 'own' }],
    ['Target.closeTarget', { targetId: 'foreign', browserContextId: 'own' }],
    ['Target.attachToTarget', { targetId: 'foreign', browserContextId: 'own' }],
  ])('does not let %s with %j pass the broker by', (method, params) => {
    atRoot(2, method, params);

    expect([methods(bench.broker), bench.browser.length]).toEqual([[method], 1]);
  });

  test('is no longer its own once it is disposed of', () => {
    atRoot(2, 'Target.disposeBrowserContext', { browserContextId: 'own' });
    answerLast({});
    atRoot(3, 'Storage.getCookies', { browserContextId: 'own' });

    expect(methods(bench.broker)).toEqual(['Storage.getCookies']);
  });

  test("keeps its downloads where the broker wants them, and not in the engine's folder", () => {
    atRoot(2, 'Browser.setDownloadBehavior', { browserContextId: 'own', behavior: 'allow', downloadPath: '/mine' });

    expect(bench.browser[1]).toMatchObject({ sessionId: 'CONTROL', params: { downloadPath: '/staging' } });
  });

  test("has a new tab announced before it is answered, behind a person's", () => {
    atRoot(2, 'Target.createTarget', { url: 'about:blank', browserContextId: 'own' });
    answerLast({ targetId: 'tab N' });
    expect(bench.engine).toHaveLength(1);
    bench.fromBroker(attached('N'));

    expect(bench.browser[1].params.background).toBe(true);
    expect(bench.engine.slice(1)).toMatchObject([{ method: 'Target.attachedToTarget' }, { id: 2, result: {} }]);
  });
});
