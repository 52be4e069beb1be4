/** Since when each part of a checkpoint may differ from the browser. A part is an origin or a tab. */
export class Staleness {
  readonly #sinceByPart = new Map<string, number>();
  /** From then on, changes went unheard. */
  #deafSince: number | undefined;

  constructor(deafSince: number) {
    this.#deafSince = deafSince;
  }

  changed(part: string, now: number): void {
    if (!this.#sinceByPart.has(part)) this.#sinceByPart.set(part, this.#deafSince ?? now);
  }

  /** It was read in a round that began at `at`. With `changedAgain`, that round may have missed a change. */
  read(part: string, at: number, changedAgain: boolean): void {
    if (changedAgain) this.#sinceByPart.set(part, at);
    else this.#sinceByPart.delete(part);
  }

  /** For a part that is no longer in the checkpoint. */
  forget(part: string): void {
    this.#sinceByPart.delete(part);
  }

  deaf(now: number): void {
    this.#deafSince ??= now;
  }

  /** Changes are heard again, and `parts` are those that may have changed meanwhile. */
  hearing(parts: string[], now: number): void {
    for (const part of parts) this.changed(part, now);
    this.#deafSince = undefined;
  }

  /** The last time at which every part was as in the browser. */
  asOf(now: number): number {
    return Math.min(this.#deafSince ?? now, ...this.#sinceByPart.values());
  }
}
