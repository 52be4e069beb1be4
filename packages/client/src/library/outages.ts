import type { BrowserView } from '@tabhold/protocol/api/status';

type Sample = Pick<BrowserView, 'state'> & { link: Pick<BrowserView['link'], 'lastByteAgoMs' | 'drops'> };

/** A link that is in use is never quiet for this long. */
const QUIET_MS = 1000;

/** A shorter silence, or a reply that is less late, is common on a sound link. */
const HELD_UP_MS = 3000;
const LATE_MS = 500;

export interface Outage {
  from: number;
  to: number;
}

/** Adds up how long a link has been down since `start`, from samples of its state. */
export class Outages {
  readonly all: Outage[] = [];
  #open: Outage | undefined;
  #quietMs = 0;
  #lastSilence: Outage | undefined;
  #last: { heardAt: number; drops: number } | undefined;

  constructor(private readonly start: number) {}

  /**
   * With the present silence, though that may be nothing: it takes seconds to tell, in which a deadline could pass. So
   * this can go down again.
   */
  get downMs(): number {
    return this.all.reduce((sum, { from, to }) => sum + to - from, this.#quietMs);
  }

  since(time: number): boolean {
    return this.all.some(({ to }) => to > time);
  }

  /** Whether a reply that was due then was held up by a silence, too short for an outage. */
  heldUp(dueAt: number): boolean {
    const { from = 0, to = 0 } = this.#lastSilence ?? {};
    return to - from >= HELD_UP_MS && from < dueAt && to > dueAt + LATE_MS;
  }

  sample(now: number, { state, link }: Sample): void {
    const heardAt = Math.max(now - (link.lastByteAgoMs ?? 0), this.all.at(-1)?.to ?? this.start);
    const isDown = state === 'stalled' || state === 'reconnecting';
    if (this.#open) this.#open.to = now;
    else if (isDown) this.#open = this.all[this.all.push({ from: heardAt, to: now }) - 1];
    // A move to a second socket never shows in the state.
    else if (this.#last && link.drops > this.#last.drops) this.all.push({ from: this.#last.heardAt, to: now });
    this.#last = { heardAt: Math.max(heardAt, this.all.at(-1)?.to ?? heardAt), drops: link.drops };
    if (!isDown) this.#open = undefined;
    this.#quietMs = state === 'ready' && now - heardAt >= QUIET_MS ? now - heardAt : 0;
    if (this.#quietMs > 0) this.#lastSilence = { from: heardAt, to: now };
  }
}
