import type { MessageHeader } from '../cdp/envelope.ts';
import type { Outcome } from '../cdp/types.ts';
import { ChainRun, failureOf } from './run.ts';
import type { Step } from './steps.ts';

export interface RunnerEffects<Lane> {
  toBrowser(lane: Lane, header: { id: number; method: string; sessionId: string | undefined }, command: string): void;
  /** The reply to a chain, or to one of its steps, for whoever sent it. */
  reply(lane: Lane, message: string): void;
  /** For a place where the browser's messages are Latin-1 strings of UTF-8 bytes. */
  bytes?: { decode(message: string): string; encode(message: object): string };
}

/** Runs the chains of a link's lanes: in the keeper, or in the daemon where there is none. */
export class ChainRunner<Lane> {
  readonly #laneByRun = new Map<ChainRun, Lane>();
  readonly #effects: RunnerEffects<Lane>;
  /** The browser's reply that is being read, which is passed on as it came. */
  #reading: { id: number; message: string } | undefined;

  constructor(effects: RunnerEffects<Lane>) {
    this.#effects = effects;
  }

  get isIdle(): boolean {
    return this.#laneByRun.size === 0;
  }

  /** Takes the text of a `CHAIN` command. */
  start(lane: Lane, command: string): void {
    const { id, params } = JSON.parse(command) as { id: number; params: { steps: Step[] } };
    const { toBrowser, reply } = this.#effects;
    const run: ChainRun = new ChainRun(params.steps, {
      send: ({ id, method, params, sessionId }) =>
        toBrowser(lane, { id, method, sessionId }, JSON.stringify({ id, method, params, sessionId })),
      ended: (step, outcome) => {
        if (run.isOver) this.#laneByRun.delete(run);
        reply(lane, this.#replyTo(step, outcome));
      },
    });
    if (!run.isOver) this.#laneByRun.set(run, lane);
    reply(lane, JSON.stringify({ id, result: {} }));
    run.start();
  }

  /** Says whether this is the reply to a step, which has then been passed on. */
  takeReply(id: number, read: () => string): boolean {
    for (const run of this.#laneByRun.keys()) {
      const step = run.awaits(id);
      if (!step) continue;
      const message = read();
      this.#reading = { id, message };
      run.answered(id, JSON.parse(step.isNamed ? this.#decode(message) : message) as Outcome);
      this.#reading = undefined;
      return true;
    }
    return false;
  }

  /** An event, which is read only if a step may be waiting for it. */
  hear({ method = '', sessionId }: MessageHeader, read: () => string): void {
    const params = (): unknown => JSON.parse(this.#decode(read())).params;
    for (const run of this.#laneByRun.keys()) run.heard(method, sessionId, params);
    if (method === 'Target.detachedFromTarget' && !this.isIdle)
      this.detached((params() as { sessionId: string }).sessionId);
  }

  detached(sessionId: string): void {
    for (const run of this.#laneByRun.keys()) run.detached(sessionId);
  }

  /** Nobody is there for its replies, and no more of its steps begin. */
  closeLane(lane: Lane): void {
    for (const [run, its] of this.#laneByRun) if (its === lane) this.#laneByRun.delete(run);
  }

  #replyTo({ id, quiet }: Step, outcome: Outcome): string {
    if (quiet && failureOf(outcome) === undefined) return JSON.stringify({ id, result: {} });
    if (this.#reading?.id === id) return this.#reading.message;
    return (this.#effects.bytes?.encode ?? JSON.stringify)({ id, ...outcome });
  }

  #decode(message: string): string {
    return this.#effects.bytes?.decode(message) ?? message;
  }
}
