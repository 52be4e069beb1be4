import type { Expected } from './history.ts';
import { slotsOf } from './reads.ts';
import { fillHoles } from './steps.ts';

/** How soon after a reply a client has to ask for the next result. A library takes a millisecond or two. */
export const AT_ONCE_MS = 25;

/** The daemon's end of the reads behind one trigger: which of their results the client may still be given. */
export class Offer {
  /** Of the trigger and then of each read, as far as they have arrived. */
  readonly results: unknown[] = [];
  /** The last step that the client has asked for, and the last that it has been answered. */
  #asked = 0;
  #answered = -1;
  #answeredAt = 0;
  readonly #released = new Set<unknown>();

  constructor(
    readonly triggerId: number,
    readonly sessionId: string | undefined,
    private readonly expected: Expected[],
    /** Results that were held up on the link are too old after this. The page goes on while this machine sleeps. */
    private readonly staleAt: { awake: number; wall: number },
  ) {}

  /** The client has had the trigger's reply, and all that it has asked for since. */
  get isCaughtUp(): boolean {
    return this.#answered === this.#asked;
  }

  /** The step that is exactly this command. Those before it are passed over for good. */
  take(sessionId: string | undefined, method: string, params: object, now: number): number | undefined {
    const isTimely = this.#answered >= 0 && now <= Math.min(this.#answeredAt + AT_ONCE_MS, this.staleAt.awake);
    if (!isTimely || Date.now() > this.staleAt.wall || sessionId !== this.sessionId) return undefined;
    if (slotsOf(params).some(({ value }) => this.#released.has(value))) return undefined;
    const text = JSON.stringify(params);
    const index = this.expected.findIndex(
      (read, at) =>
        at >= this.#asked && read.method === method && JSON.stringify(fillHoles(read, this.results)) === text,
    );
    if (index === -1) return undefined;
    this.#asked = index + 1;
    return this.#asked;
  }

  /** A result that comes out of turn would hold its lane up with nothing to end the wait. */
  mayBeAsked(step: number): boolean {
    return step > this.#asked && this.isCaughtUp;
  }

  answered(step: number, now: number): void {
    this.#answered = step;
    this.#answeredAt = now;
  }

  /** A read that names it would now fail. */
  released(objectId: unknown): void {
    this.#released.add(objectId);
  }
}
