import type { Clock } from '@tabhold/channel/clock';

const LOOK_EVERY_MS = 1000;
/** Chromium runs even a hidden page's timers once a minute, so a longer gap is a sleep of the browser's own machine. */
const LONGEST_GAP_MS = 60_000;

export interface AbsenceParts {
  clock: Clock;
  /** How long it may last. */
  limitMs: number;
  /** Called at its start, and then about once a second. */
  lasts(): void;
  ranOut(): void;
}

/** The time after `grace`, in which a silent daemon has given up, been killed, or sleeps and still has its clients. */
export class Absence {
  #cancel: (() => void) | null = null;

  constructor(private readonly parts: AbsenceParts) {}

  get isOn(): boolean {
    return this.#cancel !== null;
  }

  /** Harmless while it is on. */
  begin(): void {
    if (!this.isOn) this.#wait(this.parts.limitMs);
  }

  end(): void {
    this.#cancel?.();
    this.#cancel = null;
  }

  #wait(leftMs: number): void {
    const { clock, lasts, ranOut } = this.parts;
    if (leftMs <= 0) return ranOut();
    const since = clock.now();
    this.#cancel = clock.after(LOOK_EVERY_MS, () => this.#wait(leftMs - Math.min(clock.now() - since, LONGEST_GAP_MS)));
    lasts();
  }
}
