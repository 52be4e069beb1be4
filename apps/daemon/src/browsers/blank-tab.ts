/** Gives a tab that was made blank its URL, as if it had been made with that. */

import type { Method, Params, Result } from '@tabhold/protocol/cdp/types';
import type { Chain, Earlier, On, Reply } from '@tabhold/protocol/chain/chain';

/** A local client. */
interface Caller {
  call<M extends Method>(method: M, params?: Params<M>, sessionId?: string): Promise<Result<M>>;
}

/**
 * Adds the steps to a chain. `blank` says that the tab answers, and `tree` comes once the navigation has committed, but
 * not while the new page shows a dialog. `reset` is the last.
 */
export function navigateBlankTab(
  chain: Pick<Chain, 'call'>,
  page: On,
  url: string,
): { blank: Earlier; going: Reply<Result<'Page.navigate'>>; tree: Reply<Result<'Page.getFrameTree'>>; reset: Earlier } {
  // What the blank page has not taken in by the time of a navigation reaches the next one only after its start.
  const blank = chain.call('Page.getFrameTree', undefined, page, { quiet: true });
  const going = chain.call('Page.navigate', { url }, page, { after: [blank] });
  const tree = chain.call('Page.getFrameTree', undefined, page, { after: [going], always: true });
  // Back should not lead to the blank page.
  const reset = chain.call('Page.resetNavigationHistory', undefined, page, {
    after: [tree],
    always: true,
    optional: true,
  });
  return { blank, going, tree, reset };
}

/** The same for a client of the broker, which can send no chain. Resolves when the navigation has begun. */
export async function loadInBlankTab(cdp: Caller, page: string, url: string): Promise<void> {
  if (url === 'about:blank') return;
  cdp
    .call('Page.navigate', { url }, page)
    .then(() => cdp.call('Page.getFrameTree', undefined, page))
    .then(() => cdp.call('Page.resetNavigationHistory', undefined, page))
    .catch(() => {});
  await cdp.call('Browser.getVersion');
}
