/** What the parts of a broker know of the browser and its clients. */
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Method, Outcome, Params, TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Protocol } from 'devtools-protocol';
import type { Lookout } from './lookout.ts';

/** The broker's own lane. No later message of another lane overtakes one of its messages. */
export const CONTROL_LANE = 0;

/** Where a command goes: a lane of the link, and a CDP session of the browser (undefined: the root). */
export interface Address {
  readonly lane: number;
  readonly sessionId: string | undefined;
}

export const ROOT: Address = { lane: CONTROL_LANE, sessionId: undefined };

export interface BrowserFacts {
  userAgent: string;
  defaultContext: string | null;
  /** It has windows and we did not launch it, so a person may be using it. */
  personal: boolean;
  /** Its link keeps background tabs drawing by itself. */
  drawsBehind: boolean;
  /** Its user is not shown that a tab is attached to. */
  attachesQuietly: boolean;
}

export interface Session {
  readonly id: string;
  readonly label: string;
  /** The browser context of an isolated session. */
  readonly contextId: string | null;
  readonly options: {
    allTabs: boolean;
    captureDownloads: boolean;
    pipelineInput: boolean;
    extensions?: boolean;
    proxy?: string;
  };
  /** By target id. A tab that the session did not open was adopted. */
  readonly tabs: Map<string, { opened: boolean }>;
}

export interface Target {
  info: TargetInfo;
  owner: Session | null;
  /** The client that made its context. It is that client's alone, and ends with its bridge. */
  readonly maker: Viewer | undefined;
  /** The ids of the sessions with a tab on the origin of this service or shared worker, now or earlier. */
  readonly users: Set<string>;
  /** It failed to answer a connecting client in time, so the next one waits less. */
  stalled: boolean;
  /** Its renderer has died, and it has not been loaded again. */
  crashed: boolean;
  /** It shows nothing, as it was asked for HTTP authentication with this status. */
  challenge: 401 | 407 | null;
  /** Known once a session's tab has answered. It is not the target id after a prerendered page has been shown. */
  mainFrameId?: string;
}

export type Frame = Protocol.Page.Frame;

/** The broker's own CDP session on a tab, and what it has heard there. See `monitors.ts`. */
export interface Monitor {
  readonly target: Target;
  sessionId: string | undefined;
  dialog: Protocol.Page.JavascriptDialogOpeningEvent | null;
  /** The URL of each navigation that has not committed, by frame id. */
  readonly navigations: Map<string, string>;
  /** Its document has prerendered a page, which is yet to be cancelled. */
  prerenders: boolean;
  post?: Post;
}

/** A monitor's lookout. See `lookouts.ts`. */
export interface Post {
  page: Address;
  /** Undefined if it is in the keeper. */
  readonly lookout: Lookout | undefined;
  /** The tab has one real CDP session, which its clients use too. */
  readonly shared: boolean;
  /** The CDP session that hears the console, if that has one to itself. */
  consoleId?: string;
  /** The tab's URL is on record. */
  placed: boolean;
  recalling: boolean;
}

/** Whose view of the browser is asked for. */
export interface Viewer {
  readonly session: Session;
  /** Also sees into the contexts that the session's other clients made. */
  readonly allContexts: boolean;
}

export interface Client extends Viewer {
  /** No other client of this broker has had it, so it names the client too. */
  readonly lane: number;
  left: boolean;
  /** If set, the only folder that it may name for its downloads. */
  readonly downloadFolder?: string;
  /** It is an engine in the link's keeper. */
  readonly inKeeper?: boolean;
  /** Its own browser-level CDP session. One detach releases the contexts and CDP sessions made through it. */
  home: Address;
  /** By the id that the client knows them by. */
  readonly cdpSessions: Map<string | undefined, CdpSession>;
  readonly views: Map<CdpSession, View>;
  /** The windows that it has looked up, each with the tab by which it did. */
  readonly tabsByWindowId: Map<number, string>;
  readonly pending: { calls: number; bytes: number };
  ignoresCertificateErrors: boolean;
  /** How many intercepted requests were failed because its answer was refused. */
  failedRequests: number;
}

/** One of a client's CDP sessions, at the address by which the browser knows it. */
export interface CdpSession extends Address {
  readonly sessionId: string;
  readonly client: Client;
  /** A `tab` is the broker's own wrapper around a page; see `tab-targets.ts`. */
  readonly kind: 'browser' | 'tab' | 'target';
  /** What the client calls it; undefined for its root. */
  readonly id: string | undefined;
  readonly info: TargetInfo;
  /** The CDP session on which the client hears of it. */
  readonly parent: CdpSession | null;
  readonly children: Set<CdpSession>;
  /** Where the browser accepts its `Target.detachFromTarget`. */
  readonly holder: Address;
  /** It came by auto-attach, real or emulated. */
  readonly automatic: boolean;
  /** The client gets none of its events until it has been announced. */
  state: 'silent' | 'announced' | 'closed';
  /** An auto-attached one is being set up until its client sends `Runtime.runIfWaitingForDebugger`. */
  settingUp: boolean;
  /** Runs while its target is paused at its start. */
  releaseTimer: Timer | undefined;
  /** A command whose rule may yet forward it, and after it those that must not overtake it. */
  held: Command[];
  atBreakpoint: boolean;
  /** How many requests wait for its client's answer. */
  pausedRequests: number;
}

/** One command of a client, from its arrival to its one answer. */
export interface Command<M extends Method = Method> {
  readonly client: Client;
  readonly cdp: CdpSession;
  readonly id: number;
  readonly method: M;
  readonly size: number;
  /** As they came. Let go once they are sent. */
  rawParams: Uint8Array | undefined;
  /** It has been forwarded or answered. */
  decided: boolean;
}

type Filter = Protocol.Target.TargetFilter | undefined;

/** Target discovery and auto-attach, as one CDP session of a client has asked for them. */
export interface View {
  readonly cdp: CdpSession;
  /** Out of its sight when they appeared, so no attacher will offer them again. */
  readonly passedOver: Set<Target>;
  discovery: { filter: Filter; told: Set<Target> } | null;
  /** `met` keeps a target after the client has detached from it, so that it is not attached again. */
  autoAttach: { filter: Filter; waits: boolean; met: Set<Target>; attacher: Attacher } | null;
}

export interface Attacher {
  /** Its browser-level CDP session, once it has one. */
  sessionId: string | undefined;
  readonly viewsBySession: Map<Session, View>;
  /** Who waits for its auto-attach to be on. Null once it is. */
  waiting: Next<Outcome>[] | null;
  idleTimer: Timer | undefined;
}

/** What to do when something has happened. See `steps.ts`. */
export type Next<Input = void> = (input: Input) => void;

export interface Timer {
  readonly at: number;
  readonly next: Next;
}

/** A command under way at the browser. */
export interface Pending extends Address {
  readonly method: string;
  readonly next: Next<BrowserMessage> | undefined;
}

/** A page that may be the answer to a `Target.createTarget` whose reply, which comes later, is still awaited. */
export interface Undecided {
  readonly target: Target;
  readonly awaited: Set<Creation>;
  readonly waiting: Next<Target>[];
}

/** A `Target.createTarget` under way. */
export interface Creation {
  readonly session: Session;
}

/** One half of a link that was opened in a new tab: the tab that asked for `url`, or the tab that was made with it. */
export interface LinkHalf {
  readonly kind: 'source' | 'tab';
  readonly target: Target;
  readonly url: string;
}

/** The screencast that keeps one tab drawing for the CDP sessions in `users`. */
export interface Screencast {
  readonly users: Set<CdpSession>;
  sessionId: string | undefined;
}

export class BrokerState {
  /** The broker's own browser-level CDP session. */
  control = ROOT;
  readonly exchange = {
    lastId: 0,
    lastLane: CONTROL_LANE,
    pendingById: new Map<number, Pending>(),
    lanes: new Map<number, 'open' | 'closing'>([[CONTROL_LANE, 'open']]),
  };
  readonly targets = {
    /** The first listing of the browser's targets is complete. */
    listed: false,
    sessionsById: new Map<string, Session>(),
    targetsById: new Map<string, Target>(),
    undecidedById: new Map<string, Undecided>(),
    workers: new Set<Target>(),
    makersByContextId: new Map<string, Viewer>(),
    creations: new Set<Creation>(),
  };
  readonly linkHalves = new Set<LinkHalf>();
  readonly clientsByLane = new Map<number, Client>();
  readonly cdpSessionsById = new Map<string, CdpSession>();
  readonly attachers = new Set<Attacher>();
  readonly monitors = {
    lane: undefined as number | undefined,
    byTargetId: new Map<string, Monitor>(),
    bySessionId: new Map<string, Monitor>(),
  };
  readonly screencastsByTargetId = new Map<string, Screencast>();
  /** Oldest first. */
  readonly viewports = new Map<CdpSession, Params<'Emulation.setDeviceMetricsOverride'>>();

  constructor(readonly facts: BrowserFacts) {}
}

/** The CDP session of the tab that this one is part of, or itself. */
export function topOf(cdp: CdpSession): CdpSession {
  return cdp.parent?.kind === 'target' ? topOf(cdp.parent) : cdp;
}
