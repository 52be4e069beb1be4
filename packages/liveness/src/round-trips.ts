/** However quick the link, a busy machine or a lost packet can hold up an answer for nearly this long. */
const LEAST_OVERDUE_MS = 1000;

/** The mean and the variation of a link's round trip, smoothed as TCP does. */
export class RoundTrips {
  #mean: number;
  #variation: number;
  #lastWasOutlier = false;

  constructor(firstMs: number) {
    this.#mean = firstMs;
    this.#variation = firstMs / 2;
  }

  get meanMs(): number {
    return this.#mean;
  }

  /** How long an answer may take before it is surprising. */
  get overdueMs(): number {
    return Math.max(LEAST_OVERDUE_MS, 2 * this.#mean + 4 * this.#variation);
  }

  add(ms: number): void {
    // One answer that is far too late tells of an outage. A second tells of a slower link.
    const wasOutlier = this.#lastWasOutlier;
    this.#lastWasOutlier = ms > 2 * this.overdueMs;
    if (this.#lastWasOutlier && !wasOutlier) return;
    this.#variation += (Math.abs(ms - this.#mean) - this.#variation) / 4;
    this.#mean += (ms - this.#mean) / 8;
  }
}
