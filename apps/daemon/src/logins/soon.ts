/** Does some work a while after it is asked for: once for a burst of requests, and never twice at a time. */
export class Soon {
  #phase: 'idle' | 'waiting' | 'working' | 'askedAgain' | 'stopped' = 'idle';
  #timer: NodeJS.Timeout | undefined;

  /** `work` must not reject. */
  constructor(
    private readonly delayMs: () => number,
    private readonly work: () => Promise<void>,
  ) {}

  /** A later request does not put the work off, so a page that never rests is still saved. */
  ask(): void {
    if (this.#phase === 'working') this.#phase = 'askedAgain';
    if (this.#phase !== 'idle') return;
    this.#phase = 'waiting';
    this.#timer = setTimeout(() => {
      this.#phase = 'working';
      void this.work().then(() => this.#done());
    }, this.delayMs()).unref();
  }

  stop(): void {
    this.#phase = 'stopped';
    clearTimeout(this.#timer);
  }

  #done(): void {
    if (this.#phase === 'stopped') return;
    const again = this.#phase === 'askedAgain';
    this.#phase = 'idle';
    if (again) this.ask();
  }
}
