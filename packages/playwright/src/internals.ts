// All that the executor uses of Playwright beyond its public API, in either half. package.json pins the version for the
// sake of this file. It is handed Playwright's code, as `Core`, because the engine loads that in a way of its own.

import type { Browser, BrowserContext, BrowserType, ElementHandle, Frame, Locator, Page } from 'playwright-core';

export const PLAYWRIGHT_VERSION = '1.66.1';

/** Most internals are fields of objects that do not exist yet, or text in a command, so they are sought in the source. */
export const INTERNALS = `sendMessageToServer( initializePlaywright( markAsRemote( useRawBuffers( localUtils( _onClose(
  _didClose( _closedError _connectToBrowserType( _shouldCloseConnectionOnClose _withSelectorOptions( pathAfterFinished(
  onApiCallBegin( this._objects _parentOfType( _FrameLocator asLocator selectorForQuery( this._routes this._webSocketRoutes
  this._harRouters this._times this.handledCount savedZone.run __waitInfo__ __create__ createPlaywright nullProgress
  DispatcherConnection RootDispatcher PlaywrightDispatcher preLaunchedBrowser sharedBrowser _dispatcherByGuid
  stopPendingOperations( performActionPreChecks( this.attribution this._targetId _defaultContext this.seq this._currentDocument _isBrowserCollocatedWithServer maxPageAttachTime
  utilityScript.evaluate( worldName: __playwright__binding__ h.stop() h.abort() window.__cleanupDrag?.() __pwCleanupScreenshot()`.split(
  /\s+/,
);

/** A call, reply or event of Playwright's protocol, or of CDP. */
export interface Message {
  id?: string | number;
  guid?: string;
  method?: string;
  // biome-ignore lint/suspicious/noExplicitAny: each method has a shape of its own
  params?: any;
  // biome-ignore lint/suspicious/noExplicitAny: likewise
  result?: any;
  error?: object;
  log?: string[];
  metadata?: object;
}

export interface CdpMessage extends Pick<Message, 'method' | 'params' | 'result'> {
  id?: number;
  sessionId?: string;
  error?: { code: number; message: string };
}

/** Whoever sends sets `onmessage` and `onclose`. */
export interface CdpTransport {
  send(message: CdpMessage): void;
  close(): void;
  onmessage?(message: CdpMessage): void;
  onclose?(reason?: string): void;
}

/** The exports of `lib/coreBundle.js`. */
export interface Core {
  inprocess: { playwright: ClientPlaywright };
  iso: { asLocator(language: string, selector: string): string };
  server: {
    nullProgress: unknown;
    createPlaywright(options: object): Server['playwright'];
    DispatcherConnection: new (inProcess?: boolean) => DispatcherConnection;
    RootDispatcher: new (
      connection: DispatcherConnection,
      initialize: (scope: RootDispatcher, params: { sdkLanguage: string }) => Promise<unknown>,
    ) => RootDispatcher;
    PlaywrightDispatcher: new (scope: RootDispatcher, playwright: Server['playwright'], options: object) => unknown;
  };
}

// The server half.

/** Playwright's server half, connected to a session. */
export interface Server {
  playwright: { chromium: { connectOverCDP(progress: unknown, options: object): Promise<Server['browser']> } };
  browser: {
    options: { sdkLanguage?: string; proxy?: { server: string; bypass: string } };
    _defaultContext: { guid: string };
    _isBrowserCollocatedWithServer?: boolean;
  };
}

export interface DispatcherConnection {
  onmessage(message: Message): void;
  dispatch(message: Message): Promise<void>;
  _dispatcherByGuid: Map<string, { _type?: string; _object: unknown }>;
}

interface RootDispatcher {
  stopPendingOperations(error: Error): Promise<void>;
  _dispose(): void;
}

/**
 * Sends `context.request` and `route.fetch` through the proxy that the browser uses. Its credentials stay in the URL:
 * given apart, they would have Playwright intercept every request of each new context.
 */
export function proxyRequests({ browser }: Server, url: string): void {
  browser.options.proxy = { server: url, bypass: 'localhost,127.0.0.1,[::1]' };
}

export interface ServerPage {
  isClosed(): boolean;
  delegate: { _targetId: string };
  frames(): { seq: number; _currentDocument: object }[];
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

/** A tab that takes longer than `waitForTabMs` to answer is left out for now, instead of failing the connect. */
export function connectOptions(waitForTabMs: number, selectors: object): object {
  return { ...selectors, noDefaults: true, maxPageAttachTime: waitForTabMs };
}

/** Serves one client half. Several can share a server. Returns the function that ends this one's calls and objects. */
export function serveClient(
  core: Core,
  connection: DispatcherConnection,
  server: Promise<Server>,
): () => Promise<void> {
  const root = new core.server.RootDispatcher(connection, async (scope, { sdkLanguage }) => {
    const { playwright, browser } = await server;
    browser.options.sdkLanguage = sdkLanguage;
    const options = { preLaunchedBrowser: browser, sharedBrowser: true, denyLaunch: true };
    return new core.server.PlaywrightDispatcher(scope, playwright, options);
  });
  return () => root.stopPendingOperations(new Error('The client has ended.')).then(() => root._dispose());
}

/** What a message is addressed to: its type, such as `Frame`, and the page that it is part of. */
export function addresseeOf(connection: DispatcherConnection, guid = ''): { type?: string; page?: ServerPage } {
  const dispatcher = connection._dispatcherByGuid.get(guid);
  const object = dispatcher?._object as { attribution?: { page?: ServerPage } } | undefined;
  return { type: dispatcher?._type, page: object?.attribution?.page };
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

/** Whether Playwright names an upload to the browser by its path, or sends its bytes. */
export function uploadByPath({ browser }: Server, byPath: boolean): void {
  browser._isBrowserCollocatedWithServer = byPath;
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

// The client half.

export type Owner = Page | BrowserContext;
export type Listener = (...args: unknown[]) => unknown;

/** One call from Playwright's client half to its server half, before it is sent. */
export interface PlaywrightCall {
  /** Such as `Frame`, `Page` or `BrowserContext`. */
  type: string;
  method: string;
  params: Record<string, unknown>;
  page: Page | null;
  /** Such as `locator.click`. Only the first call that an API method makes has it, and `frames`. */
  apiName?: string;
  frames?: { file: string; line: number; column: number }[];
  signal?: AbortSignal;
  /** 0 for none. */
  timeout?: number;
}

export type Send = (call: PlaywrightCall) => Promise<unknown>;
export type Intercept = (call: PlaywrightCall, send: Send) => Promise<unknown>;

export interface Routing {
  /** Newest first. */
  routes: { url: Parameters<Page['route']>[0]; handler: Parameters<Page['route']>[1]; timesLeft: number }[];
  socketRoutes: { url: Parameters<Page['routeWebSocket']>[0]; handler: Parameters<Page['routeWebSocket']>[1] }[];
  /** The open HAR files behind some of the routes. */
  archives: unknown[];
}

interface Routed {
  _routes: (Routing['routes'][number] & { _times: number; handledCount: number })[];
  _webSocketRoutes: Routing['socketRoutes'];
  _harRouters: unknown[];
}

interface Remote {
  _type: string;
  _guid: string;
  _connection: Connection;
  _channel: { pathAfterFinished(params: object): Promise<{ value: string }> };
  _parentOfType(type: string): Remote | undefined;
}

interface Connection {
  _objects: Map<string, Remote>;
  _closedError?: Error;
  _instrumentation: { addListener(listener: object): void };
  onmessage(message: Message): void;
  dispatch(message: Message): void;
  sendMessageToServer(object: Remote, method: string, params: object, options: object): Promise<unknown>;
  initializePlaywright(): Promise<ClientPlaywright>;
  localUtils(): unknown;
  markAsRemote(): void;
  useRawBuffers(): void;
  close(reason?: string): void;
  on(event: 'close', listener: () => void): void;
}

interface ClientPlaywright {
  chromium: BrowserType;
  selectors: { _withSelectorOptions(options: object): object };
  _connection: Connection;
  _initializer: { preLaunchedBrowser: { _object: ClientBrowser } };
}

interface ClientBrowser extends Browser {
  _shouldCloseConnectionOnClose: boolean;
  _connectToBrowserType(type: BrowserType, options: object): void;
  _didClose(): void;
}

/** A client half, wired up as `chromium.connect` would, over a way that the caller provides. */
export class ClientHalf {
  readonly #connection: Connection;

  /** `remote` if the server half has another heap and disk. */
  constructor(
    private readonly core: Core,
    remote: boolean,
    send: (message: Message) => void,
  ) {
    const own = core.inprocess.playwright._connection;
    this.#connection = Reflect.construct(own.constructor, [own.localUtils()]);
    this.#connection.onmessage = send;
    if (remote) this.#connection.markAsRemote();
    else this.#connection.useRawBuffers();
  }

  /** With `shared`, the process's own `selectors` and `chromium` know of this browser, until it is closed. */
  async open(shared: boolean): Promise<Browser> {
    const playwright = await this.#connection.initializePlaywright();
    const browser = playwright._initializer.preLaunchedBrowser._object;
    browser._shouldCloseConnectionOnClose = true;
    browser._connectToBrowserType((shared ? this.core.inprocess.playwright : playwright).chromium, {});
    this.onClose(() => {
      const owners = browser.contexts().flatMap((context) => [...context.pages(), context]);
      for (const owner of owners) (owner as unknown as { _onClose(): void })._onClose();
      browser._didClose();
    });
    return browser;
  }

  receive(message: Message): void {
    this.#connection.dispatch(message);
    const created = message.method === '__create__' ? this.#connection._objects.get(message.params.guid) : undefined;
    // A remote client refuses to name a download's file, but an engine's files are on the daemon's machine.
    const pathAfterFinished = async (): Promise<unknown> => (await created?._channel.pathAfterFinished({}))?.value;
    if (created?._type === 'Artifact') Object.assign(created, { pathAfterFinished });
  }

  objectOf(guid: string): object | undefined {
    return this.#connection._objects.get(guid);
  }

  intercept(intercept: Intercept): void {
    interceptCalls(this.#connection, intercept);
  }

  /** `check` sees a call's options as the script gave them, with those that never reach the server half. It may throw. */
  checkOptions(check: (method: string, options: Record<string, unknown>) => void): void {
    const onApiCallBegin = (_: unknown, { method, params }: PlaywrightCall): void => check(method, params ?? {});
    this.#connection._instrumentation.addListener({ onApiCallBegin });
  }

  /** Also hears of a script's `browser.close()`. */
  onClose(listener: () => void): void {
    this.#connection.on('close', listener);
  }

  close(reason: string): void {
    this.#connection.close(reason || undefined);
  }
}

/** Passes every call through `intercept`, in the asynchronous context of whoever made it. */
function interceptCalls(connection: Connection, intercept: Intercept): void {
  const send = connection.sendMessageToServer.bind(connection);
  connection.sendMessageToServer = (object, method, params, options) => {
    const { apiName, frames, signal, timeout } = options as Partial<PlaywrightCall>;
    const page = (object._type === 'Page' ? object : (object._parentOfType('Page') ?? null)) as Page | null;
    return intercept(
      {
        type: object._type,
        method,
        params: params as PlaywrightCall['params'],
        page,
        apiName,
        frames,
        signal,
        timeout,
      },
      (call) => send(object, call.method, call.params, { ...options, signal: call.signal }),
    );
  };
}

/** For the calls of `require('playwright')` itself, such as those to a browser that a script launches. */
export function interceptOwnCalls(core: Core, intercept: Intercept): void {
  interceptCalls(core.inprocess.playwright._connection, intercept);
}

/** What scripts have given `selectors.register` and `selectors.setTestIdAttribute`. */
export function selectorOptions(core: Core): object {
  return core.inprocess.playwright.selectors._withSelectorOptions({});
}

/** The same in every client half of one server. */
export function guidOf(owner: Owner): string {
  return (owner as unknown as Remote)._guid;
}

/** A selector as the script would have written it, such as `getByRole('button')`. */
export function locatorText(core: Core, selector: string): string {
  return core.iso.asLocator('javascript', selector);
}

/** The element that a locator matches right now, in three CDP round trips where `elementHandle()` takes five. */
export function elementOf(locator: Locator): Promise<ElementHandle | null> {
  const inner = locator as unknown as { _frame: Frame; selectorForQuery(): string };
  return inner._frame.$(inner.selectorForQuery(), { strict: true });
}

/** Playwright has already left out the routes that were removed or used up. The archives now belong to the caller. */
export function takeRouting(owner: Owner): Routing {
  const { _routes, _webSocketRoutes, _harRouters } = owner as unknown as Routed;
  const routes = _routes.map((route) => ({ ...route, timesLeft: route._times - route.handledCount }));
  return { routes, socketRoutes: [..._webSocketRoutes], archives: _harRouters.splice(0) };
}

export function giveArchives(owner: Owner, archives: unknown[]): void {
  (owner as unknown as Routed)._harRouters.push(...archives);
}

/** Playwright's emitter is Node's in all that is used here, though its types show less. */
export function emitterOf(owner: Owner): NodeJS.EventEmitter {
  return owner as unknown as NodeJS.EventEmitter;
}

/** Whether a listener is the one behind a `waitForEvent` or one of its kin. */
export function isWaiter(listener: unknown): boolean {
  return String(listener).includes('savedZone.run');
}

/** The classes that the server half has no twin of. Each object holds one that it has, and the bundler adds to the names. */
const CLIENT_ONLY =
  /^_?(Locator|FrameLocator|APIResponse|ConsoleMessage|WebError|Download|FileChooser|Video|Keyboard|Mouse|Touchscreen|Clock|Coverage|Screencast|WebStorage|Credentials|WebMCP)\d?$/;

/** What kind of Playwright object a value is, if any, and whether the connection that it came from has ended. */
export function identify(value: object): { type: string; dead: boolean } | null {
  const { _type, _guid, _connection } = value as Partial<Remote>;
  if (_type && _guid && _connection?._objects instanceof Map) {
    return { type: _type, dead: Boolean(_connection._closedError) || !_connection._objects.has(_guid) };
  }
  const [, type] = CLIENT_ONLY.exec(value.constructor?.name) ?? [];
  // A field is the object itself, or its channel.
  const held = type ? Object.values(value).map((field) => field?._object ?? field) : [];
  const owner = held.find((field) => field?._connection && identify(field));
  return type && owner ? { type, dead: identify(owner)?.dead ?? false } : null;
}
