/** A smaller flight's ack may be put off, and so says nothing of the link. */
const TELLING_FLIGHT = 8 * 1024;
/** A quick link acknowledges within this time, plus that for the flight at this many characters in a millisecond. */
const QUICK = { rttMs: 10, rate: 5000 };

/** Tells from a channel's acks whether its link is far or thin. Until it has heard any, it takes it to be. */
export class Pace {
  #isSlow = true;
  #since: { quickestMs: number; lateOverTimely: number } | undefined;

  acknowledged(flight: number, rttMs: number): void {
    if (flight < TELLING_FLIGHT) return;
    this.#since ??= { quickestMs: rttMs, lateOverTimely: 0 };
    this.#since.quickestMs = Math.min(this.#since.quickestMs, rttMs);
    this.#since.lateOverTimely += rttMs > QUICK.rttMs + flight / QUICK.rate ? 1 : -1;
  }

  /** By the acks since it was last asked, if there were any. */
  isSlow(): boolean {
    if (this.#since) this.#isSlow = this.#since.quickestMs > QUICK.rttMs || this.#since.lateOverTimely > 0;
    this.#since = undefined;
    return this.#isSlow;
  }
}
