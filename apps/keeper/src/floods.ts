import type { Clock } from '@tabhold/channel/clock';
import type { Attachment } from './attachments.ts';
import type { Binding } from './binding.ts';
import { Brakes } from './brakes.ts';

// Events are weighed in characters, of which a keeper reads about 5 million in a second.
const PER_MESSAGE = 200;
/** One large event is no flood. */
const HEAVIEST = 512 * 1024;
const MARK_EVERY = 64 * 1024;
/** With this much of one CDP session's events in the queue, its target is slowed. */
export const BRAKE_AT = 2 ** 20;
/** No brake holds a target that gets this far ahead. It leaves room for a script that starts 3,000 requests at once. */
export const FLOOD_AT = 6 * 2 ** 20;

/** These carry a command's result, which has an end. */
const RESULTS = /^(HeapProfiler|Tracing)\./;

export interface FloodParts {
  browser: Pick<Binding, 'call' | 'post'>;
  clock: Clock;
  isUnderWay(method: string, session: Attachment): boolean;
  /** Has to end the flood at its source. */
  flooded(session: Attachment, method: string): void;
}

/**
 * Keeps pages from making events faster than the keeper can read them. All that the browser says waits in one queue
 * without a limit, and costs nearly as much to drop as to pass on, so only the source can help.
 *
 * The queue cannot be seen. A *mark* is a command that the browser answers at once: what is read before that answer
 * was already waiting when the mark was sent. A target with too much waiting is slowed, which loses nothing. A script
 * that never yields cannot be slowed, and is a flood.
 */
export class Floods {
  /** What has been read since the oldest unanswered mark was sent. */
  readonly #behind = new Map<Attachment, number>();
  /** The part of that which was read since the latest mark. */
  #latest: Map<Attachment, number> | null = null;
  #unmarked = 0;
  /** Their flood has been dealt with, but what was on its way by then is still being read. */
  readonly #ending = new Set<Attachment>();
  readonly #brakes: Brakes;

  constructor(private readonly parts: FloodParts) {
    this.#brakes = new Brakes(parts.browser, parts.clock);
  }

  /** Takes each event of a page, frame or worker. */
  count(session: Attachment, method: string, length: number): void {
    if (this.#ending.has(session)) return;
    const weight = Math.min(length + PER_MESSAGE, HEAVIEST);
    let behind = 0;
    if (this.#latest && !this.#wasAskedFor(session, method)) {
      add(this.#latest, session, weight);
      behind = add(this.#behind, session, weight);
    }
    this.#brakes.count(session, weight, behind >= BRAKE_AT);
    this.#unmarked += weight;
    if (behind >= FLOOD_AT) this.#end(session, method);
    else if (this.#unmarked >= MARK_EVERY) this.#mark();
  }

  /** Chromium tells a domain's past before it answers the `enable`. */
  #wasAskedFor(session: Attachment, method: string): boolean {
    return RESULTS.test(method) || this.parts.isUnderWay(`${method.slice(0, method.indexOf('.'))}.enable`, session);
  }

  #end(session: Attachment, method: string): void {
    this.#ending.add(session);
    this.parts.flooded(session, method);
    // The remedy waits its turn in the browser, so a second mark is needed to see the last event from before it.
    this.#mark(() => this.#mark(() => this.#ending.delete(session)));
  }

  #mark(next?: () => void): void {
    const read = new Map<Attachment, number>();
    this.#latest = read;
    this.#unmarked = 0;
    const answered = (): void => {
      for (const [session, weight] of read) add(this.#behind, session, -weight);
      if (this.#latest === read) this.#latest = null;
      next?.();
    };
    this.parts.browser.call('Target.getTargetInfo').then(answered, answered);
  }
}

function add<Key>(sums: Map<Key, number>, key: Key, amount: number): number {
  const sum = (sums.get(key) ?? 0) + amount;
  if (sum === 0) sums.delete(key);
  else sums.set(key, sum);
  return sum;
}
