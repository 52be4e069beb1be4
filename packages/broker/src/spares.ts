import type { Outcome } from '@tabhold/protocol/cdp/types';
import type { Exchange } from './exchange.ts';
import { type Next, ROOT } from './state.ts';

/** An engine takes one for its root, and may need another for an attacher. */
const STOCK = 2;

/** Browser-level CDP sessions that are opened before they are needed. Until then they hold nothing and hear nothing. */
export class Spares {
  readonly #sessionIds: string[] = [];
  #ordered = 0;

  constructor(private readonly exchange: Pick<Exchange, 'request'>) {}

  /** Goes on at once, unless they have run out. */
  take(next: Next<Outcome<{ sessionId: string }>>): void {
    const sessionId = this.#sessionIds.shift();
    if (sessionId) next({ result: { sessionId } });
    else this.exchange.request(ROOT, 'Target.attachToBrowserTarget', undefined, next);
    this.restock();
  }

  restock(): void {
    for (let lacking = STOCK - this.#sessionIds.length - this.#ordered; lacking > 0; lacking--) {
      this.#ordered++;
      this.exchange.request(ROOT, 'Target.attachToBrowserTarget', undefined, ({ result }) => {
        this.#ordered--;
        if (result) this.#sessionIds.push(result.sessionId);
      });
    }
  }
}
