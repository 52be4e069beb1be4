/** Gives a tab that was made blank its URL, as if it had been made with that. */

import type { Address } from '@tabhold/broker/state';
import type { Result, TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Chain, Earlier, On, Reply } from '@tabhold/protocol/chain/chain';

/** A broker's host. */
interface Host {
  readonly behindMonitors: Address;
  chain(to: Address): Chain;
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

/**
 * Does it all in one crossing, which may be the one that brings the tab's lookout. Chromium holds the first request until
 * each client has let the tab run. `shown` gives the tab's details once it shows the page, and nothing if it cannot. `failure` is Chromium's
 * reason for that.
 */
export function loadNewTab(
  host: Host,
  targetId: string,
  url: string,
): { begun: Promise<unknown>; shown: Promise<TargetInfo | undefined>; failure: Promise<string | undefined> } {
  const chain = host.chain(host.behindMonitors);
  const page = { sessionId: chain.call('Target.attachToTarget', { targetId, flatten: true }).get('sessionId') };
  const { blank, going, tree, reset } = navigateBlankTab(chain, page, url);
  const details = chain.call('Target.getTargetInfo', { targetId }, undefined, { after: [tree] });
  chain.call('Target.detachFromTarget', page, undefined, { after: [reset], always: true });
  const shown = chain.run().then(
    async () => ((await tree.result).frameTree.frame.unreachableUrl ? undefined : (await details.result).targetInfo),
    () => undefined,
  );
  const failure = going.result.then(
    ({ errorText }) => errorText,
    () => undefined,
  );
  return { begun: blank.result, shown, failure };
}
