/** Reads a tab's frames and their items. No script runs for it, so a page that the debugger holds answers too. */

import { eventParams } from '@tabhold/broker/exchange';
import type { Address } from '@tabhold/broker/state';
import type { StorageItem } from '@tabhold/protocol/api/logins';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Protocol } from 'devtools-protocol';
import type { StorageArea } from './page-calls.ts';
import { originOf } from './sites.ts';
import type { StorageAccess } from './storage-access.ts';

const FRAMES = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: 'iframe' }] };

export interface Frame {
  origin: string;
  /** The CDP session of the process that it is in. */
  page: Address;
  storageKey: string;
  isTop: boolean;
}

/** Chromium keeps a cross-site frame's storage apart for each top-level site. Its key goes on after a caret. */
export function isPartitioned(storageKey: string): boolean {
  return storageKey.includes('^');
}

/** Those that show a web page and may store something, in all of a tab's processes. */
export async function framesOf(access: StorageAccess, page: Address): Promise<Frame[]> {
  const { broker } = access;
  const children: Address[] = [];
  const [{ frameTree }] = await hearing(
    access,
    page,
    (event) => {
      if (event.method !== 'Target.attachedToTarget') return;
      children.push({ ...page, sessionId: eventParams<'Target.attachedToTarget'>(event).sessionId });
    },
    () =>
      Promise.all([
        broker.call('Page.getFrameTree', undefined, page),
        broker.call('Target.setAutoAttach', FRAMES, page),
      ]),
  );
  const flat = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): Protocol.Page.Frame[] => [
    frame,
    ...childFrames.flatMap(flat),
  ];
  const own = flat(frameTree).map(async ({ id: frameId, parentId, url }): Promise<Frame[]> => {
    if (!originOf(url)) return [];
    // A sandboxed frame has no key, and nor has one that has just gone.
    const found = await broker.call('Storage.getStorageKeyForFrame', { frameId }, page).catch(() => undefined);
    const origin = found && originOf(found.storageKey);
    return origin ? [{ origin, page, storageKey: found.storageKey, isTop: !parentId }] : [];
  });
  const others = children.map((child) => framesOf(access, child).catch(() => []));
  return (await Promise.all([...own, ...others])).flat();
}

export async function itemsOf({ broker }: StorageAccess, frame: Frame, area: StorageArea): Promise<StorageItem[]> {
  const storageId = { storageKey: frame.storageKey, isLocalStorage: area === 'localStorage' };
  const { entries } = await broker.call('DOMStorage.getDOMStorageItems', { storageId }, frame.page);
  return entries.map(([name = '', value = '']) => ({ name, value }));
}

/** Whether a frame inside a tab holds what no saved state does: any sessionStorage, or storage of a partition. */
export async function holdsUnsaved(access: StorageAccess, frame: Frame): Promise<boolean> {
  const hasItems = async (area: StorageArea): Promise<boolean> => (await itemsOf(access, frame, area)).length > 0;
  const partitioned = isPartitioned(frame.storageKey) ? [hasItems('localStorage'), hasBucket(access, frame)] : [];
  // A frame that is denied storage fails these.
  const answers = await Promise.allSettled([hasItems('sessionStorage'), ...partitioned]);
  return answers.some((answer) => answer.status === 'fulfilled' && answer.value);
}

/** Databases and files are in a bucket, which Chromium makes at their first use. */
async function hasBucket(access: StorageAccess, { origin, page, storageKey }: Frame): Promise<boolean> {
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
