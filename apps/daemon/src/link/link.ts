import type { Claims } from '@tabhold/broker/targets';
import type { CloseReport } from '@tabhold/protocol/api/events';
import type { LinkMode } from '@tabhold/protocol/api/status';
import type { EngineCode, EngineHost } from '@tabhold/protocol/engine/host';
import type { TabholdError } from '@tabhold/protocol/errors';
import type { Account } from '@tabhold/read-ahead/reader';
import type { DialAttempt, Route, RouteContext, Traffic } from '../dial/route.ts';

/**
 * The one upstream connection to a browser, whichever way it is reached. A link makes single attempts and reports
 * drops; the `Browser` that owns it decides when to try again. By itself it only replaces a silent socket, without a drop.
 */
export interface Link {
  /** For people to read. Code asks `abilities`. */
  readonly mode: LinkMode;
  readonly abilities: LinkAbilities;
  /** Why the link is not of the mode that `auto` prefers. */
  readonly notice: string | null;
  /** Why nothing is answered though the socket lives, if that has been so for `deadAfter`. */
  readonly stall?: string | null;
  /** Runs engines inside the browser, if the link has a keeper now. Each keeper has its own. */
  readonly engines?: BrowserEngines;
  /** If a keeper can hold its sessions' domain policies and exposed ports while no daemon is there. */
  readonly guards?: LinkGuards;
  /** The browser's GUID, if it can be had without opening a websocket. It tells two spellings of one browser. */
  identify(signal: AbortSignal): Promise<string | null>;
  /** One attempt. Rejects with a `TabholdError`; `browser_gone` is final. An aborted attempt leaves nothing open. */
  connect(attempt: Attempt): Promise<Connected>;
  /** Later attempts take this way to the same browser. An open socket stays. */
  reroute?(route: Route): void;
  /** How long to wait after `failures` attempts have failed since a drop (0: none yet), or null to stop trying. */
  retryDelay(failures: number, error: TabholdError | null): number | null;
  /** Lanes end with the CDP state that they were opened on, that is, at each connect that does not resume. */
  openLane(options: LaneOptions): Lane;
  /** Called whenever ownership changes, and after each connect that does not resume. */
  claim(claims: Claims): void;
  traffic(): Traffic;
  /** Gives up the socket and the CDP state behind it, without a `dropped`. The next connect starts afresh. */
  reset(): void;
  /**
   * Removes what the link put into the browser and closes the socket, in bounded time. With `release`, the last
   * session has ended, and a browser that we launched is closed too. Resolves to null if no socket was open.
   */
  close(options: { release: boolean; cause: string }): Promise<CloseReport | null>;
}

export interface LinkAbilities {
  /** It pings the browser, so silence beyond `pingAfter` is a sign of trouble. */
  pings: boolean;
  /** It can start a connection. Otherwise the browser does, in its own time. */
  dials: boolean;
  /** The browser is known to see the daemon's disk. A loopback address is no proof: think of a tunnel or a container. */
  sharesDisk: boolean;
  /** It keeps background tabs drawing by itself. */
  drawsBehind: boolean;
  /** The browser's user is not shown that a tab is attached to. */
  attachesQuietly: boolean;
  /** Each CDP session has its own `Network` buffers, so that one can do without them. */
  separateBuffers: boolean;
  /** Auto-attach at browser level finds service workers. */
  attachesServiceWorkers: boolean;
}

/** Of every link that speaks to Chromium's own websocket. */
export const WEBSOCKET_ABILITIES: LinkAbilities = {
  pings: true,
  dials: true,
  sharesDisk: false,
  drawsBehind: false,
  attachesQuietly: true,
  separateBuffers: true,
  attachesServiceWorkers: true,
};

export interface LinkGuards {
  /** Whether a session has any. Only then does a connect spare the keepers that earlier daemons have left. */
  wanted: boolean;
  /** Whether the link's own CDP sessions are a keeper's now. */
  readonly inKeeper: boolean;
  /** For a link that has no keeper of its own: makes a second link to the same browser, with one. */
  readonly beside?: (listener: LinkListener) => Link;
  /** Takes over the keepers that earlier daemons have left, and removes those without guards. Rejects if the link drops. */
  inherit(): Promise<InheritedGuards[]>;
  /** From now on its keeper gets no command, and `close` leaves that in the browser. Says whether there is one. */
  hold(): boolean;
}

/** The CDP sessions that still guard in the keeper of an earlier daemon. */
export interface InheritedGuards {
  /** Tells of each CDP session and waiting request, and then of new ones. Resolves when no more can come. */
  listen(hear: (event: string) => void): Promise<void>;
  send(method: string, params?: object, sessionId?: string): Promise<unknown>;
  remove(): Promise<unknown>;
}

export interface BrowserEngines extends EngineHost<EngineClient> {
  /** Of the code given to `prepare`. `none`: this browser cannot host an engine. */
  readonly state: 'none' | 'crossing' | 'ready';
  /** Of the code given to `prepare`, while it is crossing. */
  readonly progress: CodeProgress | null;
  /** Says so if an engine has stopped answering. */
  readonly stall: string | null;
  /** Tries the least engine, once. Rejects with the reason if this browser cannot host one. */
  check(): Promise<void>;
  /** Checks, and sends the code behind all other traffic unless it is `urgent`. `start` sends what is left of it at full speed. */
  prepare(code: EngineCode, how?: { urgent: boolean }): Promise<void>;
}

/** In bytes. The time is null until the link's speed is known. */
export interface CodeProgress {
  sent: number;
  total: number;
  leftMs: number | null;
}

/** What an engine in the browser needs of its broker client. */
export interface EngineClient {
  /** The client's lane, and the methods that have a rule. */
  readonly upstream?: { lane: Lane; ruled: string[] };
  receive(command: Uint8Array): void;
  leave(clean: boolean): void;
}

export interface LinkListener {
  /** One whole CDP message. The listener may write into the buffer. */
  message(data: Buffer): void;
  /** The socket of a connected link ended. If `resumable`, lanes keep taking commands until the next connect. `why` is for clients. */
  dropped(report: CloseReport, resumable: boolean, why?: string): void;
  /** A second socket has taken the place of one that was silent since then, by `Date.now()`. Nothing was lost. */
  moved?(report: CloseReport, silentSince: number, replayed: Replayed): void;
  /** The browser may be back, so the next attempt need not wait for its turn. */
  retryNow(): void;
}

export interface Attempt extends DialAttempt {
  /**
   * Must be awaited before a connect that does not resume changes anything in the browser. Rejects with
   * `browser_gone` if this is not the browser that the sessions were made on.
   */
  recognise(guid: string | null, call: BrowserCall): Promise<void>;
  /** Says why the CDP sessions that this attempt went back to are lost, if the link finds out. */
  lost?(cause: string): void;
}

/** Runs a browser-level command outside any lane. */
export type BrowserCall = (method: string, params?: object) => Promise<unknown>;

/** With `resumed`, every CDP session of the last connection is still there and no message was lost. */
export type Connected = { resumed: false } | { resumed: true; replayed: Replayed };

/** How many messages each end had still to deliver. */
export type Replayed = { toBrowser: number; fromBrowser: number };

/** One client's share of the link. Its commands stay in order, as do the replies and events of its CDP sessions. */
export interface Lane {
  /** Its far end takes a `CHAIN` command. */
  readonly runsChains?: boolean;
  /** From now on, its far end may run the client's next reads before they are asked for. */
  readAhead?(account: Account): void;
  send(command: Command): void;
  /** Drops the commands that have not reached the browser. The link answers each of them with an error. */
  withdraw(): void;
  /** Resolves when all pipelined input has been played, or never can be. */
  drain(): Promise<void>;
  /** Drops what has not reached the browser, and stops buffering for this client. */
  close(): void;
}

export interface LaneOptions {
  /** The broker's own lane. In either direction, no later message of another lane overtakes one of its messages. */
  control?: boolean;
  pipelineInput?: boolean;
  /** The lane's buffer overflowed, so it has lost messages and is closed. */
  overflowed(): void;
}

/** A serialised command and its envelope. Ids are positive, and unique across the link's lanes. */
export interface Command {
  id: number;
  method: string;
  /** Absent only for the root's `Target.attachToBrowserTarget` and `Target.detachFromTarget`. */
  sessionId: string | undefined;
  data: Buffer;
  /** The id that a client gave it, if the broker is forwarding it and will pass its reply on. */
  clientId?: number;
}

export interface LinkContext extends RouteContext {
  listener: LinkListener;
}

export type { Claims, Traffic };
