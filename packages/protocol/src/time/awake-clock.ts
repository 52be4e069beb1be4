/** How often the owner has to `look`. So much of a sleep may pass for time awake. */
export const LOOK_EVERY_MS = 200;
/** A process on a busy machine can be this late. */
const SHORTEST_SLEEP_MS = 1000;
/** A closed laptop wakes for a moment many times in a night. */
const REMEMBERED_SLEEPS = 1000;

export interface TimeSources {
  /** Runs during sleep on macOS and Windows, and in a stopped process. It stands still on Linux. */
  monotonic(): number;
  wall(): number;
  /** Advances while this thread is too busy to look, and never during sleep. */
  worked(): number;
}

/**
 * Time that stands still while the machine sleeps or the process is stopped. No system tells a process of either, so
 * it is inferred: a sleep is a gap between two looks that no work accounts for.
 */
export class AwakeClock {
  readonly #listeners = new Set<(sleptMs: number) => void>();
  #last: { monotonic: number; wall: number; worked: number };
  /** Of the monotonic clock. */
  #skippedMs = 0;
  #sleptMs = 0;
  #sleeps: { endedAt: number; ms: number }[] = [];

  constructor(private readonly sources: TimeSources) {
    this.#last = this.#read();
  }

  now(): number {
    const monotonic = this.sources.monotonic();
    // After a sleep, overdue timers may run before the owner's own.
    return (monotonic - this.#last.monotonic > SHORTEST_SLEEP_MS ? this.look() : monotonic) - this.#skippedMs;
  }

  /** All sleep so far, by the wall clock. */
  get sleptMs(): number {
    this.look();
    return this.#sleptMs;
  }

  /** The time awake since a moment of the wall clock. */
  since(wallTime: number): number {
    this.look();
    const asleep = this.#sleeps.map(({ endedAt, ms }) => Math.max(0, Math.min(ms, endedAt - wallTime)));
    return Math.max(0, this.#last.wall - wallTime - asleep.reduce((sum, ms) => sum + ms, 0));
  }

  /** The listener is never called from inside another call. Returns the function that removes it. */
  onWake(listener: (sleptMs: number) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Returns the monotonic time of this look. */
  look(): number {
    const last = this.#last;
    const present = this.#read();
    this.#last = present;
    const gap = present.monotonic - last.monotonic;
    const unexplained = gap - LOOK_EVERY_MS - (present.worked - last.worked);
    const skipped = unexplained > SHORTEST_SLEEP_MS ? unexplained : 0;
    this.#skippedMs += skipped;
    const unseen = present.wall - last.wall - gap;
    const slept = Math.round(skipped + (unseen > SHORTEST_SLEEP_MS ? unseen : 0));
    if (slept > 0) this.#woke(slept);
    return present.monotonic;
  }

  #woke(ms: number): void {
    this.#sleptMs += ms;
    this.#sleeps = [...this.#sleeps.slice(1 - REMEMBERED_SLEEPS), { endedAt: this.#last.wall, ms }];
    for (const listener of this.#listeners) void Promise.resolve(ms).then(listener);
  }

  #read(): { monotonic: number; wall: number; worked: number } {
    return { monotonic: this.sources.monotonic(), wall: this.sources.wall(), worked: this.sources.worked() };
  }
}
