/** Fetches what origins have stored. */

import type { Place, StorageItem } from '@tabhold/protocol/api/logins';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import { AT_ONCE, runErrands } from './errands.ts';
import type { PageCalls } from './page-calls.ts';
import type { Document, StorageAccess } from './storage-access.ts';

/** Of one origin's databases, and of its files. Past this, they hold a cache and no login. */
const MAX_LENGTH = MAX_STATE_BYTES / 4;

export interface Wanted {
  place: Place;
  withItems: boolean;
  /** And files. */
  withDatabases: boolean;
}

export interface Found {
  items?: StorageItem[];
  read?: Awaited<ReturnType<PageCalls['readDatabases']>>;
  files?: Awaited<ReturnType<PageCalls['readFiles']>> | Error;
}

export async function readDocument(
  access: StorageAccess,
  document: Document,
  { withItems, withDatabases }: Wanted,
  room: number,
): Promise<Found> {
  const maxLength = Math.min(MAX_LENGTH, room);
  const [items, read, files] = await Promise.all([
    withItems ? access.run(document, 'readItems', { area: 'localStorage' }).value : undefined,
    withDatabases ? access.run(document, 'readDatabases', { maxLength }).value : undefined,
    // A file that is being written fails its reader, which must not cost the rest.
    withDatabases ? access.run(document, 'readFiles', { maxLength }).value.catch((error: Error) => error) : undefined,
  ]);
  return { items, read, files };
}

/**
 * In hidden pages. Nothing slows a chain whose replies wait for the link, so at first each place has only its share of
 * the `room`. Those that need more are read again, a few at a time.
 */
export async function readPlaces(access: StorageAccess, all: Wanted[], room: number): Promise<(Found | Error)[]> {
  const foundByWanted = new Map<Wanted, Found | Error>();
  const read = async (list: Wanted[], share: number): Promise<void> => {
    const errands = list.map((wanted) => ({
      place: wanted.place,
      apart: [wanted.place.within !== undefined],
      work: (document: Document) => readDocument(access, document, wanted, share),
    }));
    for (const [at, ended] of (await runErrands(access, errands)).entries())
      foundByWanted.set(list[at] as Wanted, ended.status === 'fulfilled' ? ended.value : ended.reason);
  };
  const share = room / (2 * all.length);
  await read(all, share);
  const cramped = share < Math.min(MAX_LENGTH, room) ? all.filter((one) => isCramped(foundByWanted.get(one))) : [];
  const lengthOfAll = (): number => JSON.stringify([...foundByWanted.values()]).length;
  while (cramped.length > 0) {
    const next = cramped.splice(0, AT_ONCE);
    const first = next.map((one) => foundByWanted.get(one));
    const left = room - lengthOfAll() + JSON.stringify(first).length;
    if (left > share) await read(next, left);
  }
  return all.map((wanted) => foundByWanted.get(wanted) as Found | Error);
}

function isCramped(found: Found | Error | undefined): boolean {
  return !(found instanceof Error) && (Boolean(found?.read?.tooLarge) || found?.files === 'too large');
}
