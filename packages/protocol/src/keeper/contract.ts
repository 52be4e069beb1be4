// What the daemon and its keeper say to each other. The keeper's text is built into the daemon, so nothing is versioned.

import type { AheadOrder } from './ahead.ts';

/** How many characters may wait for the link in one lane, at either end, beside one large message. */
export const LANE_LIMIT = 64 * 1024 * 1024;

/** Chromium stalls the keeper while it hands over a message, for about 20 s at this size. None larger is relayed. */
export const MESSAGE_LIMIT_MIB = 128;

export interface KeeperPlan {
  /** Of both targets. It names the daemon that owns them. */
  url: string;
  /** The global under which Chromium exposes the protocol. Random, so that no page can know it beforehand. */
  binding: string;
  anchorId: string;
  /** After this much silence, a daemon that is awake has given up, and the keeper takes it to be absent. */
  patienceMs: number;
  /** After this much more, it closes itself. */
  absenceMs: number;
}

export interface KeeperAddress {
  targetId: string;
  /** Unlike a plain context id, it can never come to mean a document of somebody else. */
  uniqueContextId: string;
}

/** A tab or context that the keeper has made for the daemon's own use. */
export type Made = { targetId: string } | { browserContextId: string };

/** The keeper's title lists what no session has claimed yet, so that the next daemon sees it in its first listing. */
export function writeUnclaimed(made: Made[]): string {
  return made.map((one) => ('targetId' in one ? `tab:${one.targetId}` : `context:${one.browserContextId}`)).join(' ');
}

export function readUnclaimed(title: string): Made[] {
  return [...title.slice(0, 4096).matchAll(/\b(tab|context):(\w+)/g)].map(([, kind, id = '']) =>
    kind === 'tab' ? { targetId: id } : { browserContextId: id },
  );
}

export function methodToUndo(made: Made): string {
  return 'targetId' in made ? 'Target.closeTarget' : 'Target.disposeBrowserContext';
}

export interface CommandHeader {
  type: 'command';
  id: number;
  method: string;
  sessionId?: string;
  /** Marks pipelined input, which the daemon has answered: how long after the input before it to play it. */
  gapMs?: number;
  /** It keeps its gap, but the daemon has not answered it. */
  awaited?: true;
  /** Among pipelined input, marks a command of the daemon's own, whose reply no client sees. */
  unheeded?: true;
  /** The id that an engine gave the command, which the broker is forwarding. */
  clientId?: number;
  ahead?: AheadOrder;
}

export type EngineInstruction =
  /** A piece of a script follows. */
  | { type: 'code'; hash: string; last: boolean }
  | { type: 'forgetCode'; hash: string }
  | { type: 'startEngine'; engine: number; hash: string; hungAfterMs: number }
  /** On the lane of the engine's broker client. `ruled` are the methods that have a rule. */
  | { type: 'joinEngine'; engine: number; ruled: string[] }
  /** A message follows. The engine's own go back on the same lane, as they are. */
  | { type: 'toEngine'; engine: number }
  | { type: 'stopEngine'; engine: number };

/** An engine is `up` once it has answered, and `stalled` after a third of the silence that ends it. */
export type EngineState = 'up' | 'stalled' | 'crashed' | 'hung' | 'outOfMemory';

/** From the daemon, about the lane that it travels in. */
export type Instruction =
  | CommandHeader
  | EngineInstruction
  /** The ids of the tabs and contexts that sessions have come to own, and no longer own. */
  | { type: 'claim'; added: [id: string, opened: boolean][]; removed: string[] }
  | { type: 'drain'; ticket: number }
  /** The result of a read that ran ahead in vain. */
  | { type: 'release'; sessionId: string | undefined; objectId: string }
  | { type: 'withdraw' | 'close' };

/** From the keeper, on the control lane, so that none waits behind what a client has yet to receive. */
export type Note =
  | { type: 'pieceStored' }
  | { type: 'engine'; engine: number; state: EngineState }
  | { type: 'overflowed'; lane: number }
  /** What was read ahead behind this command may no longer be true. */
  | { type: 'spoilt'; lane: number; triggerId: number }
  | { type: 'drained'; lane: number; ticket: number }
  | { type: 'inputFailed'; lane: number; sessionId: string };

/** A command's own text follows its header, so that the keeper need not parse it. */
export function encodeInstruction(instruction: Instruction, body = ''): string {
  return `${JSON.stringify(instruction)}\n${body}`;
}

export function decodeInstruction(text: string): [instruction: Instruction, body: string] {
  const end = text.indexOf('\n');
  return [JSON.parse(text.slice(0, end)) as Instruction, text.slice(end + 1)];
}

/** In an array, since every CDP message is an object. */
export function encodeNote(note: Note): string {
  return JSON.stringify([note]);
}

export function decodeNote(text: string): Note | null {
  return text.startsWith('[') ? (JSON.parse(text) as [Note])[0] : null;
}

/** The global through which the keeper writes to one socket. A superseded socket's is never called again. */
export function outletName(epoch: number): string {
  return `outlet${epoch}`;
}
