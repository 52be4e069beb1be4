/** For work that the daemon does in a browser and that no client is to see. */

import { type Address, ROOT } from '@tabhold/broker/state';
import { INTERNAL_URL } from '@tabhold/protocol/cdp/targets';
import type { BrokerHost } from './broker-host.ts';

/** An older Chromium ignores `hidden`, and opens a tab that would outlive the CDP session that made it. */
const closersByBrowser = new WeakMap<Address, Set<() => void>>();

/** A lane of its own lets others take turns with a large transfer. All that `work` has made ends with it. */
export async function onOwnLane<T>(broker: BrokerHost, work: (browser: Address) => Promise<T>): Promise<T> {
  const { exchange } = broker.core;
  const lane = exchange.openLane();
  try {
    const { sessionId } = await broker.call('Target.attachToBrowserTarget', undefined, { ...ROOT, lane });
    const browser = { lane, sessionId };
    const closers = new Set<() => void>();
    closersByBrowser.set(browser, closers);
    return await work(browser).finally(() => {
      for (const close of closers) close();
      exchange.request(ROOT, 'Target.detachFromTarget', { sessionId });
    });
  } finally {
    exchange.closeLane(lane);
  }
}

export async function attachTo(broker: BrokerHost, browser: Address, targetId: string): Promise<Address> {
  const { sessionId } = await broker.call('Target.attachToTarget', { targetId, flatten: true }, browser);
  return { lane: browser.lane, sessionId };
}

/** A blank page that no person and no client sees. It ends with `close`, or else with the lane. */
export async function openHiddenPage(
  broker: BrokerHost,
  browser: Address,
  browserContextId: string | undefined,
): Promise<Address & { close(): void }> {
  const params = { url: `${INTERNAL_URL}-page`, hidden: true, background: true, browserContextId };
  const { targetId } = await broker.call('Target.createTarget', params, browser).catch((error: Error) => {
    // Chromium makes no hidden page while it has no other, as just after its launch.
    if (!error.message.startsWith('Hidden target')) throw error;
    return broker.call('Target.createTarget', { ...params, hidden: false }, browser);
  });
  const closers = closersByBrowser.get(browser);
  const close = (): void => {
    closers?.delete(close);
    broker.call('Target.closeTarget', { targetId }).catch(() => {});
  };
  closers?.add(close);
  return { ...(await attachTo(broker, browser, targetId)), close };
}
