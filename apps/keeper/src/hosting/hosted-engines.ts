import { RAN } from '@tabhold/broker/own-contexts';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import { Kind } from '@tabhold/protocol/engine/messages';
import type { EngineInstruction, EngineState, Note } from '@tabhold/protocol/keeper/contract';
import type { Arrivals } from '../arrivals.ts';
import type { LaneEnd } from '../attachments.ts';
import { encode } from '../binding.ts';
import { ShortCut, type ShortCutParts } from '../short-cut.ts';
import { EngineCodes } from './engine-codes.ts';
import { EngineFrame } from './engine-frame.ts';

/** What engines need of the relay. */
export interface EngineSurroundings extends Pick<ShortCutParts, 'isOpened'> {
  toDaemon(lane: LaneEnd, text: string): void;
  toBrowser(lane: LaneEnd, ...command: Parameters<ShortCutParts['toBrowser']>): void;
  take(lane: LaneEnd, sessionId: string): boolean;
  note(note: Note): void;
  arrivals: Pick<Arrivals, 'termsOf'>;
  /** On the control lane, and so ahead of all that follows from it. */
  toBroker(event: string): void;
}

interface Hosted {
  frame: EngineFrame;
  targetId?: string;
  lane?: LaneEnd;
}

/** The engines that run in this browser. Each starts at once, and joins its client's lane when the broker has made it. */
export class HostedEngines {
  readonly #codes = new EngineCodes();
  readonly #engineById = new Map<number, Hosted>();

  constructor(private readonly relay: EngineSurroundings) {}

  obey(lane: LaneEnd, instruction: EngineInstruction, body: string): void {
    switch (instruction.type) {
      case 'code':
        this.#codes.add(instruction.hash, body, instruction.last);
        return this.relay.note({ type: 'pieceStored' });
      case 'forgetCode':
        return this.#codes.forget(instruction.hash);
      case 'startEngine':
        return this.#start(instruction.engine, instruction.hash, instruction.hungAfterMs);
      case 'joinEngine':
        return this.#join(instruction.engine, lane, new Set(instruction.ruled));
      case 'toEngine':
        if (body[0] === Kind.cdp) return lane.shortCut?.fromBroker(body.slice(1));
        return this.#engineById.get(instruction.engine)?.frame.post(body);
      case 'stopEngine':
        return this.#stop(instruction.engine);
    }
  }

  /** A target in the keeper's own context has appeared or changed. */
  observe({ targetId, url }: TargetInfo): void {
    for (const engine of this.#engineById.values()) if (engine.frame.url === url) engine.targetId = targetId;
  }

  /** A script has no other way to end its process than to fill its heap. */
  crashed(targetId: string): void {
    for (const [id, engine] of this.#engineById) if (engine.targetId === targetId) this.#enter(id, 'outOfMemory');
  }

  #start(id: number, hash: string, hungAfterMs: number): void {
    const frame = new EngineFrame(this.#codes.script(hash), hungAfterMs, {
      message: (text) => this.#fromEngine(id, text),
      entered: (state) => this.#enter(id, state),
    });
    this.#engineById.set(id, { frame });
  }

  #join(id: number, lane: LaneEnd, ruled: ReadonlySet<string>): void {
    const relay = this.relay;
    const engine = this.#engineById.get(id);
    if (!engine) return;
    engine.lane = lane;
    lane.shortCut = new ShortCut({
      ruled,
      toEngine: (message) => engine.frame.post(Kind.cdp + message),
      toBroker: (command) => relay.toDaemon(lane, Kind.cdp + command),
      replyToBroker: (reply) => relay.toDaemon(lane, reply),
      toBrowser: (header, text) => relay.toBrowser(lane, header, text),
      take: (sessionId) => relay.take(lane, sessionId),
      isOpened: relay.isOpened,
      terms: () => relay.arrivals.termsOf(lane),
      report: (ran) =>
        relay.toBroker(encode({ method: RAN, params: ran, sessionId: relay.arrivals.termsOf(lane)?.home })),
    });
  }

  #fromEngine(id: number, text: string): void {
    const lane = this.#engineById.get(id)?.lane;
    if (!lane?.open) return;
    try {
      if (text[0] === Kind.cdp) lane.shortCut?.fromEngine(text.slice(1));
      // The daemon would take anything else for a message of the browser, or of the keeper.
      else if (/^[a-z]/.test(text)) this.relay.toDaemon(lane, text);
    } catch {
      this.#enter(id, 'crashed');
    }
  }

  #enter(id: number, state: EngineState): void {
    if (!this.#engineById.has(id)) return;
    if (state !== 'up' && state !== 'stalled') this.#stop(id);
    this.relay.note({ type: 'engine', engine: id, state });
  }

  #stop(id: number): void {
    const engine = this.#engineById.get(id);
    this.#engineById.delete(id);
    engine?.frame.stop();
    engine?.lane?.shortCut?.stop();
  }
}
