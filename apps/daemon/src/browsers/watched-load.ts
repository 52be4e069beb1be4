import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import type { BrokerHost } from './broker-host.ts';

/**
 * Gives a blank new tab its URL in the crossing that brings its lookout, which so sees the first request. Chromium holds
 * that request until each client has let the tab run. Resolves to the tab's details if it shows the page in time.
 */
export async function loadWatched(
  broker: BrokerHost,
  targetId: string,
  url: string,
  patienceMs: number,
): Promise<TargetInfo | undefined> {
  const chain = broker.chain(broker.behindMonitors);
  const attached = chain.call('Target.attachToTarget', { targetId, flatten: true });
  const page = { sessionId: attached.get('sessionId') };
  // What the blank page has not taken in by the time of a navigation reaches the next one only after its start.
  const blank = chain.call('Page.getFrameTree', undefined, page, { quiet: true });
  const going = chain.call('Page.navigate', { url }, page, { after: [blank] });
  // The tree comes only once the navigation has committed, and not while the new page shows a dialog.
  const tree = chain.call('Page.getFrameTree', undefined, page, { after: [going], always: true });
  // Back should not lead to the blank page.
  const reset = chain.call('Page.resetNavigationHistory', undefined, page, {
    after: [tree],
    always: true,
    optional: true,
  });
  const details = chain.call('Target.getTargetInfo', { targetId }, undefined, { after: [tree] });
  chain.call('Target.detachFromTarget', page, undefined, { after: [reset], always: true });

  const shown = chain.run().then(
    async () => ((await tree.result).frameTree.frame.unreachableUrl ? undefined : (await details.result).targetInfo),
    () => undefined,
  );
  await blank.result;
  return (await broker.answeredWithin(shown, patienceMs)) ? shown : undefined;
}
