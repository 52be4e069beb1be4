/** A signature that takes this much longer than the offer of its key has waited for somebody. */
const PERSON_MS = 500;

/**
 * Reads from the log of `ssh -v`, a jump host's included, whether a person had to help with the login. A security key
 * says so by its type. An agent that asks first shows only by the time that it takes.
 */
export class LoginWatch {
  #needsPerson = false;
  #offeredAt = 0;
  #signedBy = Number.POSITIVE_INFINITY;

  get needsPerson(): boolean {
    return this.#needsPerson;
  }

  read(line: string, now: number): void {
    if (line.startsWith('debug1: Offering public key')) this.#offeredAt = now;
    if (line.startsWith('debug1: Server accepts key')) {
      this.#needsPerson ||= /-SK\b/.test(line);
      this.#signedBy = now + (now - this.#offeredAt) + PERSON_MS;
    }
    if (/^Authenticated (to|using) /.test(line)) this.ended(now);
  }

  /** Also for a login that is given up, as one that waits for a person usually is. */
  ended(now: number): void {
    this.#needsPerson ||= now > this.#signedBy;
    this.#signedBy = Number.POSITIVE_INFINITY;
  }
}
