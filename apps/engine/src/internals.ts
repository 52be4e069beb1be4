// What an engine does with the insides of Playwright's server half.

import type { CdpMessage, Core, DispatcherConnection, Message, Server } from '@tabhold/playwright/internals';

export interface ServerPage {
  isClosed(): boolean;
  delegate: { _targetId: string; setInputFilePaths(...args: unknown[]): Promise<void> };
  frames(): { seq: number; _currentDocument: object; selectors: object }[];
  performActionPreChecks(progress: { race(work: Promise<void>): Promise<void> }): Promise<void>;
}

/** Has each attempt at an action on this page wait first, if `wait` gives a reason to. Later calls change nothing. */
export function holdAttempts(page: ServerPage, wait: () => Promise<void> | undefined): void {
  if (Object.hasOwn(page, 'performActionPreChecks')) return;
  const check = page.performActionPreChecks.bind(page);
  page.performActionPreChecks = async (progress): Promise<void> => {
    await check(progress);
    for (let over = wait(); over; over = wait()) await progress.race(over);
  };
}

const wrappedSelectors = new WeakSet<object>();

/**
 * Has each frame take its snapshots with refs inside `around`, the source of a function that is given the taking. This
 * changes the frames of all pages, and later calls change nothing.
 */
export function aroundAiSnapshots(page: ServerPage, around: string): void {
  const selectors = Object.getPrototypeOf(page.frames()[0]?.selectors);
  if (wrappedSelectors.has(selectors)) return;
  wrappedSelectors.add(selectors);
  const { callOnSelector } = selectors;
  selectors.callOnSelector = function (target: unknown, inPage: unknown, options?: { mode?: string }): unknown {
    const wrapped = options?.mode === 'ai' ? `(...args) => (${around})(() => (${inPage})(...args))` : inPage;
    return callOnSelector.call(this, target, wrapped, options);
  };
}

/** Puts `around` about the step of an upload that names its files to the browser. Older versions cannot stop its timeout. */
export function aroundUploads(
  { delegate }: ServerPage,
  around: (paths: string[], stopTimeout: () => void, upload: () => Promise<void>) => Promise<void>,
): void {
  const upload = Object.getPrototypeOf(delegate).setInputFilePaths.bind(delegate);
  delegate.setInputFilePaths = (...args): Promise<void> => {
    const progress = args[0] as { disableTimeout?(): void };
    return around(
      args.at(-1) as string[],
      () => progress.disableTimeout?.(),
      () => upload(...args),
    );
  };
}

/** A tab that takes longer than `waitForTabMs` to answer is left out for now, instead of failing the connect. */
export function connectOptions(waitForTabMs: number, selectors: object): object {
  return { ...selectors, noDefaults: true, maxPageAttachTime: waitForTabMs };
}

/** Lets a client name an upload by its path, which goes to the browser as it is. */
export function acceptPaths(server: Server): Server {
  Reflect.get(server.playwright, 'options').isClientCollocatedWithServer = true;
  return server;
}

/** The contexts that a client sees: those that it has made, those that any client of its engine has, or also the session's. */
export type Sight = 'own' | 'made' | 'all';

/** Serves one client half. Several can share a server. Returns the function that ends this one's calls and objects. */
export function serveClient(
  core: Core,
  connection: DispatcherConnection,
  server: Promise<Server>,
  sees: Sight = 'all',
): () => Promise<void> {
  const root = new core.server.RootDispatcher(connection, async (scope, { sdkLanguage }) => {
    const { playwright, browser } = await server;
    browser.options.sdkLanguage = sdkLanguage;
    const options = { preLaunchedBrowser: browser, sharedBrowser: sees !== 'own', denyLaunch: true };
    const { _defaultContext } = browser;
    // The dispatcher announces that context at once, or never.
    if (sees === 'made') Object.assign(browser, { _defaultContext: null });
    try {
      return new core.server.PlaywrightDispatcher(scope, playwright, options);
    } finally {
      browser._defaultContext = _defaultContext;
    }
  });
  return () => root.stopPendingOperations(new Error('The client has ended.')).then(() => root._dispose());
}

/** What a message is addressed to: its type, such as `Frame`, and the page that it is part of. */
export function addresseeOf(connection: DispatcherConnection, guid = ''): { type?: string; page?: ServerPage } {
  const dispatcher = connection._dispatcherByGuid.get(guid);
  const object = dispatcher?._object as { attribution?: { page?: ServerPage } } | undefined;
  return { type: dispatcher?._type, page: object?.attribution?.page };
}

interface ServerDebugger {
  /** Whether it heeds `page.pause()`. */
  _enabled: boolean;
  setPauseAt(): void;
}

/** If a message is addressed to a browser context, its debugger. */
export function debuggerOf(connection: DispatcherConnection, guid = ''): ServerDebugger | undefined {
  return (connection._dispatcherByGuid.get(guid)?._object as { debugger?(): ServerDebugger })?.debugger?.();
}

/** The browser's system, in Node's word for it. */
export function platformOf({ browser }: Pick<Server, 'browser'>): NodeJS.Platform {
  const system = (browser as unknown as { _platform(): 'mac' | 'win' | 'linux' })._platform();
  return ({ mac: 'darwin', win: 'win32', linux: 'linux' } as const)[system];
}

/** If a message announces a page, its target id. That of its main frame differs once a prerender was shown. */
export function announcedTarget(connection: DispatcherConnection, { method, params }: Message): string | undefined {
  if (method !== '__create__' || params.type !== 'Page') return undefined;
  return addresseeOf(connection, params.guid).page?.delegate._targetId;
}

/** A token for the document in each frame, by the prefix that Playwright gives that frame's refs. */
export function documentsOf(page: ServerPage): Map<string, object> {
  const frames = page.isClosed() ? [] : page.frames();
  return new Map(frames.map((frame) => [frame.seq === 0 ? '' : `f${frame.seq}`, frame._currentDocument]));
}

/** Whether a command is Playwright undoing what it did to a page for the sake of a click, a drag or a screenshot. */
export function isTidyingUp({ params }: CdpMessage): boolean {
  const undoing = /\(h\) => h\.(stop|abort)\(\)|window\.__cleanupDrag\?\.\(\)|__pwCleanupScreenshot\(\)/;
  return undoing.test(JSON.stringify(params ?? ''));
}

/** The code or markup that a call has a page run, if it is that kind of call. */
export function textToRun({ method = '', params }: Message): string | undefined {
  if (!/^(eval|add(Script|Style)Tag$|setContent$)/.test(method)) return undefined;
  return params.expression ?? params.content ?? params.html ?? params.url;
}

/** Whether a command is the one that takes this text to the page. */
export function carriesText({ method, params }: CdpMessage, text: string): boolean {
  if (method !== 'Runtime.callFunctionOn') return false;
  return [text, text.trim(), `(${text.trim()})`].some((form) =>
    params?.functionDeclaration?.includes(JSON.stringify(form)),
  );
}

/** Whether an init script is the one by which Playwright provides exposed functions. */
export function providesExposedFunctions(source: string): boolean {
  return source.includes('__playwright__binding__');
}
