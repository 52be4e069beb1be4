import type { CloseReport } from '@tabhold/protocol/api/events';
import type { Variables } from '@tabhold/protocol/caller';
import type { Logger } from 'pino';
import type { Home } from '../host/home.ts';
import type { Settings } from '../host/settings.ts';

export interface RouteContext {
  browserId: string;
  settings: Settings;
  home: Home;
  log: Logger;
  memory: LinkMemory;
  /** For dials and programs: the caller's variables, laid over `base` or the daemon's. They may change between attempts. */
  environment(base?: Variables): Variables;
}

export interface DialAttempt {
  readonly signal: AbortSignal;
  /** The caller will ask the browser who it is, so one that discovery has named need not answer before `dial` resolves. */
  readonly asksWho?: boolean;
  /** Completes "waiting for …" during a slow attempt. A link that waits for a person is given all the time it takes. */
  waiting(what: string): void;
  /** The browser asks its user to allow this connection. */
  asksUser?(): void;
  /** A websocket was accepted, at a URL with this browser's GUID in it, if any. */
  upgraded?(guid: string | null): void;
}

/** Byte counts are of the wire, summed over all of the link's sockets. */
export interface Traffic {
  rttMs: number | null;
  lastByteAgoMs: number | null;
  bytesIn: number;
  bytesOut: number;
}

/** What a link must know after a daemon restart. Kept in the database, so it may hold secrets. */
export interface LinkMemory {
  read<T>(key: string): T | undefined;
  write(key: string, value: unknown): void;
}

/** The way to a browser's websocket: by an endpoint, or by launching it. Direct and keeper links both dial one. */
export interface Route {
  /** Whether `--link auto` tries the keeper here. */
  readonly prefersKeeper: boolean;
  identify(signal: AbortSignal): Promise<string | null>;
  /** One attempt: the websocket that worked last, then discovery. */
  dial(attempt: DialAttempt): Promise<Wire>;
  /** Summed over every wire that this route has dialled. */
  traffic(): Traffic;
  /** Ends a browser that we made, and no other. One call runs at a time. It may be called again, also by a later daemon. */
  release?(): Promise<void>;
}

/**
 * Opens another websocket to the same browser, independent of the first, with no discovery and no command. With a
 * `targetId` it is that page's own websocket, which needs no attaching.
 */
export type Twin = (signal: AbortSignal, targetId?: string) => Promise<Wire>;

/** Is told of a wire's bytes as they pass. Times are by `performance.now()`. */
export interface WireObserver {
  /** A message was sent or received that is not of the wire's own calls. */
  used(): void;
  /** Called just before a frame is written, so a ping from here goes ahead of it. */
  writing(bytes: number): void;
  pinged(at: number): void;
  ponged(pingedAt: number): void;
  heard(bytes: number): void;
  /** The far end has taken in more of what it is owed, or is owed nothing. Only the wire's user can tell. */
  progressed(): void;
}

/** One open websocket to a browser, which watches its own liveness. After `onclose` it delivers nothing. */
export interface Wire {
  readonly guid: string | null;
  /** It is one page's websocket. Commands need no CDP session, and those that only a browser takes are refused. */
  readonly isPage: boolean;
  /** Absent where another connection may cost something: a billed browser, a consent prompt, the touch of a key. */
  readonly twin?: Twin;
  /** When any byte last came, by `Date.now()`. */
  readonly heardAt: number;
  observer: WireObserver | null;
  /** False from the moment it begins to close, which may be before `onclose`. */
  readonly open: boolean;
  /** How many messages wait for the socket, whole or in part. */
  readonly queued: number;
  /** Messages that are not replies to `call`. */
  onmessage: (data: Buffer) => void;
  /** Called once, however the wire ends, `close` included. */
  onclose: (report: CloseReport) => void;
  /** Queues a text message. Returns a function that takes it back, and says so, if none of it has left yet. */
  send(data: Buffer): () => boolean;
  /** A command of the link's own, under a negative id. Rejects with `cdp_error`, or at once when the wire ends. */
  call<Result = unknown>(method: string, params?: object, sessionId?: string): Promise<Result>;
  /** Sends a close frame and waits briefly for the answer. Harmless on a closed wire. */
  close(cause: string): Promise<CloseReport>;
  /** Ends it at once, for a fault of the network. Harmless on a closed wire. */
  abandon(cause: string): CloseReport;
  ping(): void;
}
