// The library's contract. It imports nothing, as it is shipped as it stands, and the code beside it is checked against it.

/// <reference lib="esnext.disposable" />

/** Finds the daemon as the command line does, and starts a local one if none runs. */
export function connect(options?: ConnectOptions): Promise<Tabhold>;

export interface ConnectOptions {
  /** The URL of a daemon elsewhere. By default `TABHOLD_DAEMON`. */
  daemon?: string;
  /** Its token. By default `TABHOLD_TOKEN`. */
  token?: string;
}

/** It holds no connection, so there is nothing to close. */
export interface Tabhold {
  readonly sessions: {
    create(options?: SessionOptions): Promise<Session>;
    /** By its id or name. */
    get(session: string): Promise<Session>;
    list(): Promise<SessionSummary[]>;
  };
  /** Any route of the HTTP API, as in `request('GET', '/v1/status')`. */
  request<Answer = unknown>(method: 'GET' | 'POST' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<Answer>;
}

/** The flags of `tabhold session set`, as the API has them. They hold in all of a session's tabs. */
export interface Settings {
  viewport?: { width: number; height: number };
  pageHeaders?: Record<string, string>;
  /** Source text, run in this order at the start of every document. */
  initScripts?: string[];
  allowDomains?: string[];
  blockDomains?: string[];
  /** Ports of the daemon's machine that the tabs reach as localhost. */
  expose?: number[];
  uploadDirs?: string[];
  engine?: 'auto' | 'browser' | 'local';
  restore?: 'auto' | 'off';
  timeline?: 'on' | 'off';
  record?: boolean;
}

/** The flags of `tabhold session new`, as the API has them. With none, a headless Chromium is launched. */
export interface SessionOptions extends Settings {
  attach?: string;
  headers?: Record<string, string>;
  launch?: boolean;
  commands?: { attach: string; refresh?: string; release?: string };
  backend?: 'cdp' | 'extension';
  browser?: string;
  headed?: boolean;
  profile?: string;
  proxy?: string;
  args?: string[];
  extensions?: string[];
  chromium?: string;
  name?: string;
  reuse?: boolean;
  ttlMs?: number | null;
  tab?: string;
  allTabs?: boolean;
  isolated?: boolean;
  /** Saved logins: the path of a file, a storage state, or an array of cookies. */
  state?: string | object;
  from?: string;
  captureDownloads?: boolean;
  port?: number;
  link?: 'auto' | 'keeper' | 'direct';
  pipelineInput?: boolean;
  readAhead?: 'on' | 'off';
}

export interface SessionSummary {
  id: string;
  name: string | null;
  state: 'ready' | 'waiting' | 'tab_gone' | 'browser_gone';
  browserId: string;
  clients: number;
  tabs: { targetId: string; url: string; title: string; current: boolean }[];
}

/** `await using` ends it. */
export interface Session extends AsyncDisposable {
  readonly id: string;
  readonly name: string | null;
  /** For Puppeteer, `connectOverCDP` and other CDP clients. It is a secret. */
  readonly cdpUrl: string;
  /** For `chromium.connect`, with the Playwright of the working folder. It is a secret. */
  readonly playwrightUrl: string;
  /** What was done other than was asked, when it was made. */
  readonly notices: string[];
  /** Runs a script. If that fails, it rejects with an error that has the `run`. */
  exec<Value = unknown>(code: string, options?: ExecOptions): Promise<Run<Value>>;
  /** Oldest first. It can still be read for a day after the session's end. */
  timeline(options?: TimelineOptions): Promise<TimelineEntry[]>;
  /** Gives its logins and tabs, and writes them to `file` if that is given. */
  save(file?: string, options?: { domains?: string[]; allSites?: boolean }): Promise<SavedState>;
  /** Adds saved logins and tabs: the path of a file, a storage state, or an array of cookies. */
  load(state: string | object): Promise<LoadOutcome>;
  /** A value replaces that setting, null removes it, and the rest are kept. `notices` say where they do not hold yet. */
  set(change: { [Name in keyof Settings]?: Settings[Name] | null }): Promise<{ notices: string[] }>;
  show(): Promise<SessionSummary>;
  /** Ending it twice is harmless. */
  end(): Promise<void>;
}

export interface ExecOptions {
  /** The script's `args`, as JSON data. */
  args?: Record<string, unknown>;
  /** Paths of files that the script reads, to be sent to a daemon elsewhere. */
  send?: string[];
  timeoutMs?: number;
  /** The same key never runs twice in a session. */
  key?: string;
  /** Cancels the run. */
  signal?: AbortSignal;
  onOutput?(text: string): void;
}

export interface Run<Value = unknown> {
  id: string;
  sessionId: string;
  key: string | null;
  status: 'queued' | 'running' | 'ok' | 'error' | 'timeout' | 'cancelled' | 'interrupted';
  value: Value;
  hasValue: boolean;
  output: string;
  warnings: string[];
  /** What it caused: navigations, new tabs, dialogs, downloads, errors of the page. */
  notes: string[];
  files: { kind: 'returned' | 'written' | 'overflow'; name: string; path: string; mediaType: string; size: number }[];
  error: Pick<TabholdError, 'code' | 'message' | 'fix' | 'retryable'> | null;
  createdAt: string;
  durationMs: number | null;
}

export interface TimelineOptions {
  /** A duration such as `10m`, or an ISO 8601 time. */
  since?: string;
  /** The newest so many. */
  limit?: number;
  list?: 'timeline' | 'console' | 'requests' | 'failed';
}

export interface TimelineEntry {
  at: string;
  type: string;
  text: string;
  level: 'info' | 'warning' | 'error';
  count?: number;
  client?: string;
  targetId?: string;
  url?: string;
  status?: number;
  durationMs?: number;
}

/** Playwright's storage state, with the tabs beside it. */
export interface SavedState {
  cookies: { name: string; value: string; domain: string; path: string; expires: number }[];
  origins: { origin: string; localStorage: { name: string; value: string }[] }[];
  tabs: { url: string; current: boolean }[];
}

export interface LoadOutcome {
  /** How much was loaded, and how many entries were skipped as expired or invalid. */
  loaded: { cookies: number; origins: number; tabs: number; expired: number; invalid: number };
  notices: string[];
}

/** Every failure is one. */
export class TabholdError extends Error {
  /** One of the codes in docs/cli.md, such as `browser_gone`. */
  readonly code: string;
  /** The one next step. */
  readonly fix: string | null;
  /** Whether the same call is safe to make again, and may then succeed. */
  readonly retryable: boolean;
  /** The run that failed, if this is from `exec`. */
  readonly run?: Run;
}
