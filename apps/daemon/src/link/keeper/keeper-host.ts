import { textOf } from '@tabhold/protocol/cdp/utf8';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import { formatDuration } from '@tabhold/protocol/duration';
import { type EngineCode, EngineFailure, type EngineLaunch, type RunningEngine } from '@tabhold/protocol/engine/host';
import { HUNG_AFTER_MS, Kind } from '@tabhold/protocol/engine/messages';
import { TabholdError } from '@tabhold/protocol/errors';
import type { EngineState, Instruction, Note } from '@tabhold/protocol/keeper/contract';
import type { BrowserEngines, CodeProgress, EngineClient, Lane } from '../link.ts';
import { CodeSender } from './code-sender.ts';
import type { KeeperLane } from './keeper-lane.ts';
import { SHORTEST_SILENCE_MS } from './watch.ts';

/** The least engine: it answers heartbeats. */
const TRIAL: EngineCode = { text: 'onmessage = ({ data }) => postMessage(data)', hash: 'trial' };

type Watcher = (state: Exclude<EngineState, 'stalled'> | 'lost') => void;

export interface KeeperHostParts {
  deadAfter: number;
  /** On the control lane, which nothing overtakes and no client withdraws. */
  instruct(instruction: Instruction): void;
  /** On a lane of the code's own. */
  sendCode(instruction: Instruction, body?: string): void;
  /** This lane, if it leads to this keeper. */
  find(lane: Lane | undefined): KeeperLane | undefined;
}

/** Runs engines in one keeper. Each shares the lane of its broker client. */
export class KeeperHost implements BrowserEngines {
  state: BrowserEngines['state'] = 'crossing';
  readonly codes: CodeSender;
  readonly #watcherByEngine = new Map<number, Watcher>();
  readonly #stalled = new Set<number>();
  readonly #hungAfterMs: number;
  #prepared: EngineCode | undefined;
  #lastEngine = 0;
  #trial: Promise<void> | undefined;
  #ended = false;

  constructor(private readonly parts: KeeperHostParts) {
    this.codes = new CodeSender(parts.sendCode);
    this.#hungAfterMs = Math.min(Math.max(3 * parts.deadAfter, SHORTEST_SILENCE_MS), HUNG_AFTER_MS);
  }

  get progress(): CodeProgress | null {
    return this.#prepared ? this.codes.progress(this.#prepared) : null;
  }

  get stall(): string | null {
    if (this.#stalled.size === 0) return null;
    return `An engine is stalled. Its client is closed if it stays silent for ${formatDuration(this.#hungAfterMs)}.`;
  }

  check(): Promise<void> {
    this.#trial ??= new Promise((resolve, reject) => {
      const engine = this.#boot(TRIAL, (state) => {
        this.#halt(engine);
        if (state === 'lost') return reject(keeperLost());
        if (state === 'up') return resolve();
        this.state = 'none';
        this.codes.end();
        reject(new TabholdError('unsupported', `This browser cannot host an engine: ${this.#failure(state).reason}.`));
      });
    });
    return this.#trial;
  }

  async prepare(code: EngineCode, how = { urgent: false }): Promise<void> {
    this.#prepared = code;
    if (!this.#ended) await Promise.all([this.check(), this.codes.send(code, how)]);
    if (this.#ended) throw keeperLost();
    this.state = 'ready';
  }

  /** It does not wait for the code: the keeper holds the engine's messages until that has come. */
  async start({ code, connect, message, ended }: EngineLaunch<EngineClient>): Promise<RunningEngine> {
    let client: EngineClient | undefined;
    let lane: KeeperLane | undefined;
    let isOver = false;
    const stop = async (clean: boolean): Promise<void> => {
      isOver = true;
      this.#halt(engine);
      client?.leave(clean);
    };
    const end = (closeReason: CloseReason): void => {
      if (isOver) return;
      void stop(false);
      ended(closeReason);
    };
    const post = (text: string): void => {
      if (!isOver) lane?.instruct({ type: 'toEngine', engine }, text);
    };
    // First, so that it loads while the broker is waited for. A lost keeper ends the broker, which says why.
    const engine = this.#boot(code, (state) => {
      if (state !== 'up' && state !== 'lost') end(this.#failure(state));
    });
    try {
      client = await connect({
        send: (cdp) => post(Kind.cdp + (typeof cdp === 'string' ? cdp : textOf(cdp))),
        close: end,
      });
      lane = this.parts.find(client.upstream?.lane);
      if (!lane || !client.upstream) throw keeperLost();
    } catch (error) {
      await stop(false);
      throw error;
    }
    const { receive } = client;
    lane.onengine = (text) => {
      if (isOver) return;
      if (text[0] === Kind.cdp) receive(Buffer.from(text.slice(1)));
      else message(text);
    };
    if (isOver) await stop(false);
    else lane.instruct({ type: 'joinEngine', engine, ruled: client.upstream.ruled });
    return { post, stop };
  }

  heed(note: Extract<Note, { type: 'pieceStored' | 'engine' }>): void {
    if (note.type === 'pieceStored') return this.codes.pieceStored();
    const watcher = this.#watcherByEngine.get(note.engine);
    this.#stalled.delete(note.engine);
    if (note.state !== 'stalled') watcher?.(note.state);
    else if (watcher) this.#stalled.add(note.engine);
  }

  end(): void {
    this.#ended = true;
    this.codes.end();
    for (const watcher of this.#watcherByEngine.values()) watcher('lost');
  }

  #boot(code: EngineCode, watcher: Watcher): number {
    if (this.#ended) throw keeperLost();
    const engine = ++this.#lastEngine;
    this.#watcherByEngine.set(engine, watcher);
    void this.codes.send(code, { urgent: true });
    this.parts.instruct({ type: 'startEngine', engine, hash: code.hash, hungAfterMs: this.#hungAfterMs });
    return engine;
  }

  #failure(state: keyof typeof EngineFailure): CloseReason {
    return state === 'hung' ? EngineFailure.hung(this.#hungAfterMs) : EngineFailure[state];
  }

  #halt(engine: number): void {
    this.#stalled.delete(engine);
    if (this.#watcherByEngine.delete(engine)) this.parts.instruct({ type: 'stopEngine', engine });
  }
}

function keeperLost(): TabholdError {
  return new TabholdError('browser_unavailable', 'The keeper ended before an engine could start in it.');
}
