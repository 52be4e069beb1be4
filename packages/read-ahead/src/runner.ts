import type { AheadOrder, Read } from '@tabhold/protocol/keeper/ahead';
import { fillHoles, objectIn, RELEASE, resultOf, writeResult } from './steps.ts';

/** After one of these, what has been read is about a page that is no more, or one that stands still. */
const UPSETTING =
  /^(Page\.(frame(Navigated|Detached|RequestedNavigation|StartedNavigating)|navigatedWithinDocument|javascriptDialogOpening)|Runtime\.executionContext(Destroyed|sCleared)|Debugger\.paused)$/;
/** They come all the time beside a client's work, from the live view and from guards, and change nothing that it reads. */
const UNOBTRUSIVE = /^(Fetch\.|Tabhold\.|Page\.screencastFrameAck$|Runtime\.releaseObject$)/;

export interface RunnerEffects<Lane> {
  toBrowser(command: string): void;
  toDaemon(lane: Lane, message: string): void;
  release(sessionId: string, objectId: string): void;
  /** Has to reach the daemon before any later message of any lane. */
  spoilt(lane: Lane, triggerId: number): void;
}

/** A CDP session, and the tab that it is or is part of. */
export interface Place {
  id: string;
  top: { targetId: string } | null;
}

interface Run<Lane> {
  lane: Lane;
  triggerId: number;
  place: Place;
  reads: Read[];
  /** Of the trigger, and of each read that has been sent to the daemon. */
  results: object[];
  isStopped: boolean;
  isSpoilt: boolean;
}

/** The keeper's end of read-ahead. It stops at the first failure, and at anything that could change a result. */
export class Runner<Lane> {
  readonly #latestByLane = new Map<Lane, Run<Lane>>();
  /** Those that have their trigger or a read at the browser. */
  readonly #runById = new Map<number, Run<Lane>>();

  constructor(private readonly effects: RunnerEffects<Lane>) {}

  /** Sees each command as it comes from the daemon, and says whether it is to run. */
  admit(lane: Lane, { id, method, ahead }: { id: number; method: string; ahead?: AheadOrder }, place?: Place): boolean {
    const latest = this.#latestByLane.get(lane);
    if (ahead && 'claims' in ahead && latest?.triggerId === ahead.triggerId && latest.results[ahead.claims])
      return false;
    if (method === RELEASE && !ahead) return true;
    this.#stop(latest);
    if (!place || !ahead || 'claims' in ahead) return true;
    const run = { lane, triggerId: id, place, reads: ahead.reads, results: [], isStopped: false, isSpoilt: false };
    this.#latestByLane.set(lane, run);
    this.#runById.set(id, run);
    return true;
  }

  /** Sees each reply before it is passed on. Says whether it is a read's, which then goes no further. */
  takeReply(id: number, reply: string): boolean {
    const run = this.#runById.get(id);
    if (!run) return false;
    this.#runById.delete(id);
    const step = run.results.length;
    const result = run.isStopped ? undefined : resultOf(reply);
    if (result) {
      run.results.push(result);
      if (step > 0) this.effects.toDaemon(run.lane, writeResult(step, reply));
      this.#goOn(run);
    } else if (step > 0) {
      const objectId = objectIn(reply);
      if (objectId) this.effects.release(run.place.id, objectId);
    }
    return step > 0;
  }

  /** A command begins or ends, which other lanes have to allow for. Before its reply is passed on. */
  acted(lane: Lane, method: string, place: Place | undefined): void {
    if (this.#latestByLane.size === 0 || !place?.top || UNOBTRUSIVE.test(method)) return;
    for (const run of this.#latestByLane.values()) {
      if (run.lane !== lane && run.place.top?.targetId === place.top.targetId) this.#spoil(run);
    }
  }

  /** Before the event is passed on. */
  hear(method: string, place: Place): void {
    if (this.#latestByLane.size === 0 || !UPSETTING.test(method)) return;
    for (const run of this.#latestByLane.values()) {
      if (run.place === place || (place.top && run.place.top?.targetId === place.top.targetId)) this.#spoil(run);
    }
  }

  /** Chromium will not answer what was under way on this CDP session. */
  detached(place: Place): void {
    for (const run of this.#latestByLane.values()) if (run.place === place) this.#spoil(run);
    for (const [id, run] of this.#runById) if (run.place === place) this.#runById.delete(id);
  }

  closeLane(lane: Lane): void {
    this.#stop(this.#latestByLane.get(lane));
    this.#latestByLane.delete(lane);
  }

  #goOn(run: Run<Lane>): void {
    const read = run.reads[run.results.length - 1];
    const params = read && fillHoles(read, run.results);
    if (!params || run.isStopped) return;
    this.#runById.set(run.triggerId, run);
    this.effects.toBrowser(JSON.stringify({ id: run.triggerId, method: read.method, params, sessionId: run.place.id }));
  }

  /** Before the trigger's reply nothing has been read. */
  #spoil(run: Run<Lane>): void {
    if (run.results.length === 0 || run.isSpoilt) return;
    run.isSpoilt = true;
    this.#stop(run);
    this.effects.spoilt(run.lane, run.triggerId);
  }

  #stop(run: Run<Lane> | undefined): void {
    if (!run) return;
    run.isStopped = true;
    if (run.results.length === 0) this.#runById.delete(run.triggerId);
  }
}
