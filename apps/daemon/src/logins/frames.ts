/** Reads a tab's frames and their items. No script runs for it, so a page that the debugger holds answers too. */

import { eventParams } from '@tabhold/broker/exchange';
import type { Place, StorageItem } from '@tabhold/protocol/api/logins';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Earlier, Named, On, Open, Reply } from '@tabhold/protocol/chain/chain';
import type { Protocol } from 'devtools-protocol';
import type { Attached, OwnLane } from '../browsers/own-lane.ts';
import type { StorageArea } from './page-calls.ts';
import { originOf } from './sites.ts';

const FRAMES = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: 'iframe' }] };

type Key = Reply<{ storageKey: string }>;

export interface Frame extends Place {
  id: string;
  /** The CDP session of the process that it is in. */
  page: On;
  storageKey: string;
  isTop: boolean;
  /** A frame of ours that is shown `apart` cannot be put into its process. */
  canBeAvoided: boolean;
}

/** Chromium keeps a cross-site frame's storage apart for each top-level site. Its key goes on after a caret. */
export function isPartitioned(storageKey: string): boolean {
  return storageKey.includes('^');
}

/**
 * Those that show a web page and may store something, in all of a tab's processes. Each comes after its parent. The
 * `topKey` is for steps that are not to wait for that.
 */
export function framesOf(
  lane: OwnLane,
  page: On & Pick<Attached, 'address'>,
  around: string[] = [],
): { frames: Promise<Frame[]>; topKey: Named<string> } {
  const keyOf = (frameId: Open<string>): Key => lane.call('Storage.getStorageKeyForFrame', { frameId }, page);
  const tree = lane.call('Page.getFrameTree', undefined, page);
  const topKey = keyOf(tree.get('frameTree', 'frame', 'id'));
  const find = async (): Promise<Frame[]> => {
    const [{ frameTree }, children] = await Promise.all([tree.result, childrenOf(lane, page)]);
    const chainsById = new Map<string | undefined, string[]>();
    const walk = ({ frame, childFrames = [] }: Protocol.Page.FrameTree, outer: string[]): Promise<Frame[]>[] => {
      const origin = originOf(frame.url);
      const chain = [outer, origin ?? []].flat();
      chainsById.set(frame.id, chain);
      const own = origin ? [describe(page, frame, frame === frameTree.frame ? topKey : keyOf(frame.id), outer)] : [];
      return [...own, ...childFrames.flatMap((child) => walk(child, chain))];
    };
    const own = walk(frameTree, around);
    const others = children.map(({ sessionId, targetInfo: { parentFrameId } }) => {
      const chain = chainsById.get(parentFrameId) ?? chainsById.get(frameTree.frame.id);
      const address = page.address.then((parent) => ({ ...parent, sessionId }));
      return framesOf(lane, { sessionId, address }, chain).frames.catch(() => []);
    });
    return (await Promise.all([...own, ...others])).flat();
  };
  return { frames: find(), topKey: topKey.get('storageKey') };
}

/** Has Chromium tell of the page's frames that are in other processes. The step that it returns is answered after that. */
export function attachToFrames(lane: OwnLane, page: On, after?: Earlier[]): Earlier {
  // Chromium tells only of frames that the CDP session is not attached to yet.
  lane.call('Target.setAutoAttach', { autoAttach: false, waitForDebuggerOnStart: false, flatten: true }, page, {
    after,
  });
  return lane.call('Target.setAutoAttach', FRAMES, page, { after });
}

async function childrenOf(
  lane: OwnLane,
  page: On & Pick<Attached, 'address'>,
): Promise<Protocol.Target.AttachedToTargetEvent[]> {
  const heard: [parent: string | undefined, Protocol.Target.AttachedToTargetEvent][] = [];
  const hear = (event: BrowserMessage): void => {
    if (event.method === 'Target.attachedToTarget')
      heard.push([event.sessionId, eventParams<typeof event.method>(event)]);
  };
  lane.broker.on('event', hear);
  await attachToFrames(lane, page).result.finally(() => lane.broker.off('event', hear));
  const { sessionId } = await page.address;
  return heard.filter(([parent]) => parent === sessionId).map(([, child]) => child);
}

async function describe(page: On, frame: Protocol.Page.Frame, key: Key, around: string[]): Promise<Frame[]> {
  const { id, parentId, secureContextType, crossOriginIsolatedContextType } = frame;
  // A sandboxed frame has no key, and nor has one that has just gone.
  const { storageKey } = await key.result.catch(() => ({ storageKey: '' }));
  const origin = originOf(storageKey);
  // The key of a credentialless frame has a nonce, so its storage does not outlive even a reload.
  if (!origin || storageKey.includes('^1')) return [];
  const within = isPartitioned(storageKey) ? around : undefined;
  const canBeAvoided = secureContextType.startsWith('Secure') && crossOriginIsolatedContextType !== 'Isolated';
  return [{ id, origin, within, page, storageKey, isTop: !parentId, canBeAvoided }];
}

export async function itemsOf(
  lane: OwnLane,
  { page, storageKey }: { page: On; storageKey: Open<string> },
  area: StorageArea,
): Promise<StorageItem[]> {
  const storageId = { storageKey, isLocalStorage: area === 'localStorage' };
  const { entries } = await lane.call('DOMStorage.getDOMStorageItems', { storageId }, page).result;
  return entries.map(([name = '', value = '']) => ({ name, value }));
}

/** Databases and files are in a bucket, which Chromium makes at their first use. */
export function hasBucket(lane: OwnLane, { origin, page, storageKey }: Frame): Promise<boolean> {
  // The buckets are told after the first answer. The second comes from the same database, and so after them.
  const tracking = lane.call('Storage.setStorageBucketTracking', { storageKey, enable: true }, page);
  const until = lane.call('Storage.getUsageAndQuota', { origin }, page, { after: [tracking] });
  const where = { bucketInfo: { bucket: { storageKey } } };
  return lane.event('Storage.storageBucketCreatedOrUpdated', where, page, { until }).result.then(
    () => true,
    () => false,
  );
}
