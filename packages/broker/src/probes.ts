import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import type { Outcome, Result } from '@tabhold/protocol/cdp/types';
import type { Effects } from './effects.ts';
import type { Exchange } from './exchange.ts';
import type { Address, Frame, Next, Timer } from './state.ts';
import { Part } from './steps.ts';

const FIRST_RETRY_MS = 25;
const LONGEST_RETRY_MS = 500;

type Tree = Outcome<Result<'Page.getFrameTree'>>;

/** A wait for a tab, which ends once: with whether the tab answered. */
export interface Watch {
  next: Next<boolean> | undefined;
  timer?: Timer;
}

/** Finds out whether tabs answer. */
export class Probes extends Part<{
  exchange: Exchange;
  link: Pick<Effects, 'roundTripMs'>;
}> {
  /**
   * Starts a wait that `finish` ends. Time alone cannot tell a hung tab from a slow link, so the tab is late only once
   * the browser has answered a later command on the same lane.
   */
  watch(patienceMs: number, browser: Address, next: Next<boolean>): Watch {
    const watch: Watch = { next: this.steps.keep(next) };
    watch.timer = this.steps.after(patienceMs + 2 * this.uses.link.roundTripMs(), () =>
      this.uses.exchange.catchUp(browser, () => this.finish(watch, false)),
    );
    return watch;
  }

  finish(watch: Watch, answered: boolean): void {
    const { next } = watch;
    watch.next = undefined;
    this.steps.cancel(watch.timer);
    next?.(answered);
  }

  /** Gives a tab's main frame once it answers and has a document, as stock clients wait for; none if the CDP session ends. */
  untilDocument(page: Address, next: Next<Frame | undefined>, retryMs = FIRST_RETRY_MS): void {
    this.uses.exchange.request(page, 'Page.getFrameTree', undefined, (tree) =>
      this.readTree(page, tree, next, retryMs),
    );
  }

  /** Like `untilDocument`, for a caller that has asked once itself. */
  readTree(page: Address, { result, error }: Tree, next: Next<Frame | undefined>, retryMs = FIRST_RETRY_MS): void {
    const ended = error?.code === CdpErrorCode.sessionNotFound || !this.uses.exchange.isOpen(page.lane);
    // Until its first navigation commits, a frame's URL is '' or ':'.
    if (result && result.frameTree.frame.url.length > 1) next(result.frameTree.frame);
    else if (ended) next(undefined);
    else this.steps.after(retryMs, () => this.untilDocument(page, next, Math.min(2 * retryMs, LONGEST_RETRY_MS)));
  }
}
