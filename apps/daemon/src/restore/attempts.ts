export const MOST_ATTEMPTS = 8;
/** A browser that lasts this long after an attempt is not in a crash loop. */
const STABLE_MS = 60_000;
const FIRST_DELAY_MS = 250;

/** Spaces out one session's automatic restores. One that fails and one whose browser soon dies count alike. */
export class Attempts {
  #inARow = 0;
  #succeededAt: number | null = null;

  /** Counts an attempt, and returns the wait before it. Null means that there have been too many. */
  next(now: number): number | null {
    if (this.#succeededAt !== null && now - this.#succeededAt >= STABLE_MS) this.#inARow = 0;
    this.#succeededAt = null;
    if (this.#inARow === MOST_ATTEMPTS) return null;
    return this.#inARow++ === 0 ? 0 : FIRST_DELAY_MS * 2 ** (this.#inARow - 2);
  }

  succeeded(now: number): void {
    this.#succeededAt = now;
  }
}
