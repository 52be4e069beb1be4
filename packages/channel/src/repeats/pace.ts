/** The ack of less may be put off, and so says nothing of the link. */
const TELLING_SIZE = 8 * 1024;
/** A quick link acknowledges within this time, plus that for what is in flight at this many characters in a millisecond. */
const QUICK = { rttMs: 10, rate: 5000 };
/** What deflates well crosses a thin link in time, so lateness is remembered for long. One hiccup is forgiven. */
const LATENESS_MS = { least: -500, most: 30_000 };

/** Tells from a channel's acks whether its link is far or thin. Until it has heard any, it takes it to be. */
export class Pace {
  #isFar = true;
  #quickestMs: number | undefined;
  /** By how much the acks have been later than a quick link's, in all. */
  #latenessMs = 0;

  /** `size` is what this ack covers, and `flight` what was unacknowledged once the last of that had been sent. */
  acknowledged(size: number, flight: number, rttMs: number): void {
    if (size < TELLING_SIZE) return;
    this.#quickestMs = Math.min(this.#quickestMs ?? rttMs, rttMs);
    const latenessMs = this.#latenessMs + rttMs - QUICK.rttMs - flight / QUICK.rate;
    this.#latenessMs = Math.max(LATENESS_MS.least, Math.min(LATENESS_MS.most, latenessMs));
  }

  /** Distance is judged by the acks since it was last asked, if there were any. */
  isSlow(): boolean {
    if (this.#quickestMs !== undefined) this.#isFar = this.#quickestMs > QUICK.rttMs;
    this.#quickestMs = undefined;
    return this.#isFar || this.#latenessMs > 0;
  }
}
