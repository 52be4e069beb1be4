import { CloseCode, type CloseReason } from '../close-codes.ts';
import { formatDuration } from '../duration.ts';

/** A script for a dedicated worker. It uses the worker's `postMessage` and `onmessage`, and nothing else of it. */
export interface EngineCode {
  text: string;
  /** SHA-256 of the text, in hex. */
  hash: string;
  /** Where this Playwright keeps its WebP codec. An older one has none. */
  webpCodec?: string;
}

/** A client's end: a bridge, an engine, or a part of the daemon. */
export interface Receiver {
  send(message: Uint8Array | string): void;
  close(closeReason: CloseReason): void;
}

export interface EngineLaunch<Client> {
  code: EngineCode;
  /** Makes the broker client that the engine's CDP goes through. The host calls it once, and later leaves it. */
  connect(receiver: Receiver): Promise<Client>;
  /** Each message of the engine, in order, but CDP and heartbeats. */
  message(text: string): void;
  /** At most once, and never after `stop`: the engine has failed, or its broker client was closed. */
  ended(closeReason: CloseReason): void;
  /** Gives up a start that is still waiting. */
  signal: AbortSignal;
}

export interface RunningEngine {
  /** Any message but CDP and heartbeats. It arrives once, in order. */
  post(text: string): void;
  /** Ends the worker and leaves the broker. Stopping twice is harmless. */
  stop(clean: boolean): Promise<void>;
}

/** Somewhere that runs engines: it carries their CDP, and ends one that hangs or crashes. */
export interface EngineHost<Client> {
  start(launch: EngineLaunch<Client>): Promise<RunningEngine>;
}

const failure = (what: string): CloseReason => ({ code: CloseCode.engineFailed, reason: `the engine ${what}` });

/** An error's message is left out, as it may quote a page or a script. */
export const EngineFailure = {
  crashed: failure('crashed'),
  hung: (afterMs: number): CloseReason => failure(`did not answer for ${formatDuration(afterMs)}`),
  outOfMemory: failure('ran out of memory'),
};
