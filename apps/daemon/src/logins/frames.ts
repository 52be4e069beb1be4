/** Reads a tab's frames and their items. No script runs for it, so a page that the debugger holds answers too. */

import { eventParams } from '@tabhold/broker/exchange';
import type { Address } from '@tabhold/broker/state';
import type { Place, StorageItem } from '@tabhold/protocol/api/logins';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Protocol } from 'devtools-protocol';
import type { StorageArea } from './page-calls.ts';
import { originOf } from './sites.ts';
import type { StorageAccess } from './storage-access.ts';

const FRAMES = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: 'iframe' }] };

export interface Frame extends Place {
  id: string;
  /** The CDP session of the process that it is in. */
  page: Address;
  storageKey: string;
  isTop: boolean;
  /** A frame of ours that is shown `apart` cannot be put into its process. */
  canBeAvoided: boolean;
}

/** Chromium keeps a cross-site frame's storage apart for each top-level site. Its key goes on after a caret. */
export function isPartitioned(storageKey: string): boolean {
  return storageKey.includes('^');
}

/** Those that show a web page and may store something, in all of a tab's processes. Each comes after its parent. */
export async function framesOf(access: StorageAccess, page: Address, around: string[] = []): Promise<Frame[]> {
  const { broker } = access;
  const children: Protocol.Target.AttachedToTargetEvent[] = [];
  const [{ frameTree }] = await hearing(
    access,
    page,
    (event) =>
      event.method === 'Target.attachedToTarget' && children.push(eventParams<'Target.attachedToTarget'>(event)),
    () =>
      Promise.all([
        broker.call('Page.getFrameTree', undefined, page),
        // Chromium tells only of frames that the CDP session is not attached to yet.
        broker.call('Target.setAutoAttach', { autoAttach: false, waitForDebuggerOnStart: false, flatten: true }, page),
        broker.call('Target.setAutoAttach', FRAMES, page),
      ]),
  );
  const chainsById = new Map<string | undefined, string[]>();
  const walk = ({ frame, childFrames = [] }: Protocol.Page.FrameTree, outer: string[]): Promise<Frame[]>[] => {
    const chain = [outer, originOf(frame.url) ?? []].flat();
    chainsById.set(frame.id, chain);
    return [describe(access, page, frame, outer), ...childFrames.flatMap((child) => walk(child, chain))];
  };
  const own = walk(frameTree, around);
  const others = children.map(({ sessionId, targetInfo: { parentFrameId } }) => {
    const chain = chainsById.get(parentFrameId) ?? chainsById.get(frameTree.frame.id);
    return framesOf(access, { lane: page.lane, sessionId }, chain).catch(() => []);
  });
  return (await Promise.all([...own, ...others])).flat();
}

async function describe(
  { broker }: StorageAccess,
  page: Address,
  frame: Protocol.Page.Frame,
  around: string[],
): Promise<Frame[]> {
  const { id, parentId, url, secureContextType, crossOriginIsolatedContextType } = frame;
  if (!originOf(url)) return [];
  // A sandboxed frame has no key, and nor has one that has just gone.
  const { storageKey = '' } = await broker
    .call('Storage.getStorageKeyForFrame', { frameId: id }, page)
    .catch(() => ({ storageKey: undefined }));
  const origin = originOf(storageKey);
  // The key of a credentialless frame has a nonce, so its storage does not outlive even a reload.
  if (!origin || storageKey.includes('^1')) return [];
  const within = isPartitioned(storageKey) ? around : undefined;
  const canBeAvoided = secureContextType.startsWith('Secure') && crossOriginIsolatedContextType !== 'Isolated';
  return [{ id, origin, within, page, storageKey, isTop: !parentId, canBeAvoided }];
}

export async function itemsOf({ broker }: StorageAccess, frame: Frame, area: StorageArea): Promise<StorageItem[]> {
  const storageId = { storageKey: frame.storageKey, isLocalStorage: area === 'localStorage' };
  const { entries } = await broker.call('DOMStorage.getDOMStorageItems', { storageId }, frame.page);
  return entries.map(([name = '', value = '']) => ({ name, value }));
}

/** Databases and files are in a bucket, which Chromium makes at their first use. */
export async function hasBucket(access: StorageAccess, { origin, page, storageKey }: Frame): Promise<boolean> {
  let found = false;
  const hear = (event: BrowserMessage): void => {
    if (event.method !== 'Storage.storageBucketCreatedOrUpdated') return;
    found ||= eventParams<'Storage.storageBucketCreatedOrUpdated'>(event).bucketInfo.bucket.storageKey === storageKey;
  };
  // The buckets are told after the first answer. The second comes from the same database, and so after them.
  await hearing(access, page, hear, async () => {
    await access.broker.call('Storage.setStorageBucketTracking', { storageKey, enable: true }, page);
    await access.broker.call('Storage.getUsageAndQuota', { origin }, page);
  });
  return found;
}

async function hearing<T>(
  { broker }: StorageAccess,
  page: Address,
  hear: (event: BrowserMessage) => void,
  work: () => Promise<T>,
): Promise<T> {
  const listener = (event: BrowserMessage): void => void (event.sessionId === page.sessionId && hear(event));
  broker.on('event', listener);
  return work().finally(() => broker.off('event', listener));
}
