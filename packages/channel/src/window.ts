/** In one round trip. */
const FASTEST_GROWTH = 3;

/** Sizes are in characters. */
export interface WindowShape {
  /** How much a burst may send before it has measured the link. */
  initial: number;
  smallest: number;
  largest: number;
  /** How long a packet may wait in the socket behind earlier ones. Other traffic waits about as long. */
  targetDelayMs: number;
}

/**
 * How many characters may be unacknowledged. It follows delay and not bytes, because the socket compresses by a
 * ratio that neither end knows: it grows while packets meet no queue, and sheds what they wait beyond the target.
 */
export class SendWindow {
  readonly #shape: WindowShape;
  #size: number;
  #baseRttMs = Number.POSITIVE_INFINITY;
  #metQueue = false;

  constructor(shape: WindowShape) {
    this.#shape = shape;
    this.#size = shape.initial;
  }

  get size(): number {
    return this.#size;
  }

  /** Whether the link has been seen to hold no more than `size`. */
  get isFull(): boolean {
    return this.#metQueue;
  }

  /** The next burst may meet another network, or compress less well. */
  restart(): void {
    this.#size = this.#shape.initial;
    this.#baseRttMs = Number.POSITIVE_INFINITY;
    this.#metQueue = false;
  }

  /** `flight` is how much was unacknowledged once this packet had been sent: all of that has crossed in `rttMs`. */
  acknowledged(flight: number, rttMs: number): void {
    const { smallest, largest, targetDelayMs } = this.#shape;
    this.#baseRttMs = Math.min(this.#baseRttMs, rttMs);
    const delayMs = rttMs - this.#baseRttMs;
    this.#metQueue ||= delayMs > targetDelayMs / 4;
    const scale = this.#metQueue ? (this.#baseRttMs + targetDelayMs) / Math.max(rttMs, 1) : FASTEST_GROWTH;
    const fitting = flight * Math.min(scale, FASTEST_GROWTH);
    // A small flight that met no queue says nothing against a larger one.
    const size = delayMs > targetDelayMs ? Math.min(this.#size, fitting) : Math.max(this.#size, fitting);
    this.#size = Math.max(smallest, Math.min(largest, size));
  }
}
