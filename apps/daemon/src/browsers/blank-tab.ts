/** Gives a tab that was made blank its URL, as if it had been made with that. */

import type { Method, Params, Result } from '@tabhold/protocol/cdp/types';

/** The broker or a local client, each with its own way to name a tab's CDP session. */
interface Caller<Page> {
  call<M extends Method>(method: M, params?: Params<M>, page?: Page): Promise<Result<M>>;
}

/** `settled` never rejects. While the new page shows a dialog, it does not resolve either. */
export function navigateBlankTab<Page>(
  cdp: Caller<Page>,
  page: Page,
  url: string,
): { answer: Promise<Result<'Page.navigate'>>; settled: Promise<unknown> } {
  const answer = cdp.call('Page.navigate', { url }, page);
  const settled = answer
    // Back should not lead to the blank page. The tree comes only once the navigation has committed.
    .then(() => cdp.call('Page.getFrameTree', undefined, page))
    .then(() => cdp.call('Page.resetNavigationHistory', undefined, page))
    .catch(() => {});
  return { answer, settled };
}

/** Resolves when the navigation has begun. */
export async function loadInBlankTab<Page>(cdp: Caller<Page>, page: Page, url: string): Promise<void> {
  navigateBlankTab(cdp, page, url);
  await cdp.call('Browser.getVersion');
}
