import { throttledDelay } from '@tabhold/liveness/reconnect';
import { TabholdError } from '@tabhold/protocol/errors';
import { Throttled } from '../dial/attach/failures.ts';
import { CommandError } from '../dial/command/command-error.ts';

export const MAX_UPGRADES = 5;

/**
 * Keeps one outage from costing a provider's goodwill or the user's money. It outlasts a series of attempts, since
 * each use of a browser that has failed starts another.
 */
export class Restraint {
  #upgrades = 0;
  #throttles = 0;
  #notBefore = 0;

  /** No further attempt may be made unasked. */
  get spent(): boolean {
    return this.#upgrades >= MAX_UPGRADES;
  }

  /** The least wait before the next attempt. */
  pause(now: number): number {
    return Math.max(0, this.#notBefore - now);
  }

  /** A websocket was accepted at a URL that does not name our browser, so a provider may have started one for it. */
  upgraded(): void {
    this.#upgrades++;
  }

  /** Takes note of a failed attempt, and returns the error to report for it. */
  failed(error: TabholdError, now: number): TabholdError {
    // A refresh command calls on the provider too.
    if (error instanceof Throttled || error instanceof CommandError) {
      const asked = error instanceof Throttled ? error.retryAfterMs : null;
      this.#notBefore = now + (asked || throttledDelay(++this.#throttles));
    }
    if (!this.spent || error.code === 'browser_gone') return error;
    const stopped = `The endpoint accepted ${this.#upgrades} connections that led nowhere, and each may start a billed browser, so tabhold has stopped dialling.`;
    return new TabholdError(error.code, `${error.message} ${stopped}`, {
      fix: 'Check the browser at its provider. Each use of the session tries once more.',
    });
  }

  /** Our browser has answered. */
  reset(): void {
    this.#upgrades = 0;
    this.#throttles = 0;
    this.#notBefore = 0;
  }
}
