// What an executor and its script server say to each other. They travel among the messages of Playwright's protocol,
// and so stay in order with them.

import type { PersonRole } from '@tabhold/protocol/api/sessions';
import type { LocatorAddress, Message } from './internals.ts';

/** The address of these messages. Their ids are numbers, and Playwright's are strings. */
export const OWN_GUID = 'tabhold';

/** One of Playwright's isolated worlds. Each of its CDP sessions names a new one. */
export interface World {
  targetId: string;
  sessionId: string | undefined;
  name: string;
}

/** How many worlds are kept in mind. */
export const REMEMBERED_WORLDS = 500;

export interface Greeting {
  waitForTabMs: number;
  selectors: object;
  /** What the session's earlier servers have told of. */
  worlds: World[];
  refCount: number;
}

export interface Batch {
  pageGuid: string;
  /** A function's text, as an expression. */
  source: string;
  /** From `encodeValue`. */
  arg: string;
  /** Whether the script has a listener of its own for dialogs. */
  leavesDialogs: boolean;
}

export interface Thrown {
  name: string;
  message: string;
  stack: string;
}

export type BatchOutcome = { value: string } | { thrown: Thrown };

export type GestureName = `human.${'click' | 'fill' | 'type'}`;

export interface Gesture extends Partial<LocatorAddress> {
  pageGuid: string;
  button?: 'left' | 'right' | 'middle';
  clickCount?: number;
  text?: string;
  delay?: number;
}

/** `log` says how far it got. */
export interface GestureOutcome {
  thrown?: Thrown;
  log?: string[];
}

/** After how long a wait for an element says what is in its way, and after how long an action with no timeout gives up. */
export interface Patience {
  tellMs: number;
  failMs?: number;
}

export interface Requests extends Record<GestureName, (gesture: Gesture) => GestureOutcome> {
  /** First, and once. */
  connect(greeting: Greeting): void;
  /** The daemon does this as it passes the request on. */
  enableDownloads(params: object): void;
  /** With `attach`, a tab whose CDP session has gone is given a new one. */
  findTab(params: { targetId: string; attach: boolean }): 'attached' | 'detached' | 'gone';
  setPerson(params: { person?: PersonRole }): void;
  /** Nothing more is sent for that run. Gives the methods of its CDP commands that are unanswered. */
  stop(params: { run: string }): string[];
  /** That run has ended well. What it left going waits as long as it likes. */
  leave(params: { run: string }): void;
  batch(batch: Batch): BatchOutcome;
}

export type Note =
  /** Comes before Playwright hears that the tab's CDP session has ended. */
  | { type: 'detached'; targetId: string }
  | { type: 'world'; world: World }
  | { type: 'refCount'; count: number }
  /** A batch's `console.log`, with its arguments from `encodeValue`. */
  | { type: 'print'; values: string }
  /** Which element a run waits for, why, and what is near. Empty once it no longer does. */
  | { type: 'awaited'; run: string; lines: string[] }
  | { type: 'warning'; message: string };

export interface ToServer extends Message {
  /** The id of the run that makes this call, if that run can still be stopped. */
  run?: string;
  /** That run's. */
  patience?: Patience;
}

export interface FromServer extends Message {
  note?: Note;
  /** That of the page which this message announces. */
  targetId?: string;
}
