// What tabhold uses of Playwright beyond its public API: the client half, and the shape of the server half, whose uses are
// in apps/engine/src/internals.ts. package.json pins the version for their sake. This file is handed Playwright's code, as
// `Core`, because the engine loads that in a way of its own.

import type { Browser, BrowserContext, BrowserType, Locator, Page } from 'playwright-core';

export const PLAYWRIGHT_VERSION = '1.66.1';

/** Most internals are fields of objects that do not exist yet, or text in a command, so they are sought in the source. */
export const INTERNALS = `sendMessageToServer( initializePlaywright( isRemote( useRawBuffers( localUtils( _onClose(
  _didClose( _closedError _connectToBrowserType( _shouldCloseConnectionOnClose _withSelectorOptions( pathAfterFinished(
  onApiCallBegin( this._objects _parentOfType( _FrameLocator asLocator selectorForQuery( _frame._timeout( this._routes this._webSocketRoutes
  this._harRouters this._times this.handledCount savedZone.run __waitInfo__ __create__ createPlaywright nullProgress
  DispatcherConnection RootDispatcher PlaywrightDispatcher preLaunchedBrowser sharedBrowser _dispatcherByGuid
  stopPendingOperations( performActionPreChecks( this.attribution this._targetId _defaultContext this.seq this._currentDocument this._inflightRequests this._activeProgressControllers isClientCollocatedWithServer maxPageAttachTime
  utilityScript.evaluate( worldName: __playwright__binding__ h.stop() h.abort() window.__cleanupDrag?.() __pwCleanupScreenshot()
  doCreateNewContext( _clientCertificatesProxy proxySettings( proxyOverride internalIgnoreHTTPSErrors fetchResponseBody(
  setInputFilePaths( disableTimeout: InvalidSelectorError`.split(/\s+/);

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
  iso: { asLocator(language: string, selector: string): string; InvalidSelectorError: ErrorConstructor };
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
    options: { sdkLanguage?: string };
    _defaultContext: { guid: string };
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
  isRemote(): boolean;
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

  /** `remote` if the server half has another heap and disk. It says whether the call being made may name files anyway. */
  constructor(
    private readonly core: Core,
    send: (message: Message) => void,
    remote?: { sharesPaths(): boolean },
  ) {
    const own = core.inprocess.playwright._connection;
    this.#connection = Reflect.construct(own.constructor, [own.localUtils()]);
    this.#connection.onmessage = send;
    if (remote) this.#connection.isRemote = () => !remote.sharesPaths();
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

export interface LocatorAddress {
  frameGuid: string;
  selector: string;
  /** How long the script lets it be waited for. 0 for no limit. */
  timeout: number;
}

/** What another client half of the same server needs to make the same locator. */
export function addressOf(locator: Locator): LocatorAddress {
  type Inner = { _frame: Remote & { _timeout(options: object): { timeout: number } }; selectorForQuery(): string };
  const inner = locator as unknown as Inner;
  const { timeout } = inner._frame._timeout({});
  return { frameGuid: inner._frame._guid, selector: inner.selectorForQuery(), timeout };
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
