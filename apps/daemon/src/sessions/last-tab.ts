import { ROOT, type Target } from '@tabhold/broker/state';
import { isTab } from '@tabhold/protocol/cdp/targets';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Chain, Earlier } from '@tabhold/protocol/chain/chain';
import type { BrokerHost } from '../browsers/broker-host.ts';

const SPARE_TAB = { url: 'about:blank', background: true };

/** The browser lists a tab for a while after it was told to close it. */
const closing = new WeakSet<Target>();

/**
 * A browser with windows exits with its last tab, so this opens one if no other than these would stay. Their closing has
 * to come after `step`, and the link must stay until `done`.
 */
export function keepBrowserOpen(
  broker: BrokerHost,
  chain: Chain,
  targetIds: string[],
): { step: Earlier; done?: Promise<unknown> } {
  const { targets } = broker;
  for (const target of targets.all()) if (targetIds.includes(target.info.targetId)) closing.add(target);
  const stays = (info: TargetInfo): boolean => {
    const target = targets.get(info.targetId);
    return isTab(info) && target !== undefined && !closing.has(target);
  };
  if (!targets.all().some(({ info }) => stays(info)))
    return { step: chain.call('Target.createTarget', SPARE_TAB, ROOT) };

  // The person may have just closed theirs. Where the chain does not wait for us, the keeper's own tab holds the browser open.
  let opening: Promise<unknown> | undefined;
  const step = chain.call('Target.getTargets', {}, ROOT, {
    next: ({ result }) => {
      if (result && !result.targetInfos.some(stays)) opening = broker.call('Target.createTarget', SPARE_TAB, ROOT);
    },
  });
  return { step, done: step.result.then(() => opening) };
}
