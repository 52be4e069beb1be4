/**
 * The broker never awaits: what follows a reply has to run before the next message is read. It leaves a callback, a
 * step, which later runs on behalf of the client that was being served.
 */
import type { Outcome } from '@tabhold/protocol/cdp/types';
import { FAULT } from '@tabhold/protocol/close-codes';
import type { Effects } from './effects.ts';
import type { Client, Next, Timer } from './state.ts';

export class Steps {
  readonly #timers = new Set<Timer>();
  /** Whom the running code serves, and so the steps that it leaves behind. */
  #client: Client | null = null;

  constructor(private readonly effects: Pick<Effects, 'now' | 'wakeAt' | 'end' | 'fault'>) {}

  /** Work that was cut short may owe its client an answer that will never come, so that client is ended. */
  guard(client: Client | null, work: () => void): void {
    const outer = this.#client;
    this.#client = client;
    try {
      work();
    } catch (thrown) {
      if (client) this.effects.end(client, FAULT);
      this.effects.fault(thrown);
    } finally {
      this.#client = outer;
    }
  }

  /** For whoever stores a callback: it will be guarded for the client that is being served now. */
  keep<Input>(next: Next<Input>): Next<Input> {
    const client = this.#client;
    return (input) => this.guard(client, () => next(input));
  }

  after(ms: number, next: Next): Timer {
    const timer = { at: this.effects.now() + ms, next: this.keep(next) };
    this.#timers.add(timer);
    this.effects.wakeAt(timer.at);
    return timer;
  }

  cancel(timer: Timer | undefined): void {
    if (timer) this.#timers.delete(timer);
  }

  tick(now: number): void {
    for (const timer of [...this.#timers].sort((a, b) => a.at - b.at)) {
      if (timer.at > now) return this.effects.wakeAt(timer.at);
      if (this.#timers.delete(timer)) timer.next();
    }
  }
}

/** A step to be run `count` times. After the last comes `next`, with the first error among them. */
export function afterAll(count: number, next: Next<Outcome>): Next<Outcome> {
  let left = count;
  let worst: Outcome = { result: undefined };
  if (left === 0) next(worst);
  return (outcome) => {
    if (!worst.error) worst = outcome;
    if (--left === 0) next(worst);
  };
}

/** A part of the broker, with what it `uses`. */
export abstract class Part<Uses> {
  constructor(
    protected readonly steps: Steps,
    protected readonly uses: Uses,
  ) {}
}
