/** Puts saved logins into a session's browser context. No server hears of it. */

import { plural } from '@tabhold/protocol/amounts';
import type { LoadedState, SavedFrame } from '@tabhold/protocol/api/logins';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Session } from '../sessions/session.ts';
import { removeCookies, writeCookies } from './cookies.ts';
import { type Covered, type Replacement, replacementOf } from './coverage.ts';
import { type Errand, runErrands } from './errands.ts';
import { holdsSomething } from './saved-state.ts';
import { nameOf, Sites } from './sites.ts';
import { type Document, NoStorage, StorageAccess } from './storage-access.ts';

/** `lost` has a phrase for each part that this browser will never take. */
export type Applied = Omit<LoadedState, 'tabs'> & { notices: string[]; lost: string[] };

/**
 * Resolves once Chromium has all of it, and throws if it has not. What the context already holds stays, unless the
 * state has an entry of the same name, or with `replace` covers it.
 */
export function apply(session: Session, state: Covered, replace: boolean): Promise<Applied> {
  return StorageAccess.during(session, async (access) => {
    const replacement = replace ? replacementOf(state, session) : undefined;
    if (replacement) await clear(access, replacement);
    const fresh = state.cookies.filter(({ expires }) => expires < 0 || expires * 1000 > Date.now());
    const expired = state.cookies.length - fresh.length;
    const applied: Applied = { cookies: 0, origins: 0, expired, invalid: 0, notices: [], lost: [] };
    const skip = (count: number, what: string, why: string): void => {
      if (count === 0) return;
      applied.invalid += count;
      applied.lost.push(what);
      applied.notices.push(`Left out ${what}: ${why}.`);
    };
    const places: SavedFrame[] = [...state.origins, ...(state.frames ?? [])].filter(holdsSomething);
    const errands = places.map((saved) =>
      writing(access, replacement?.keepsDatabases ? { ...saved, indexedDB: [], opfs: [] } : saved),
    );
    // Cookies come last, so that a failure does not leave a session with those of one login and the storage of another.
    let chained: Promise<number | undefined> | undefined;
    const ended = await runErrands(access, errands, (steps) => {
      chained = writeCookies(access, fresh, steps).catch(() => undefined);
    });
    const written = await chained;
    for (const [at, end] of ended.entries()) {
      const saved = places[at] as SavedFrame;
      const name = nameOf(saved);
      if (end.status === 'fulfilled') {
        skip(
          end.value,
          `${end.value} ${end.value === 1 ? 'entry' : 'entries'} of ${name}`,
          'invalid, or past the quota',
        );
        if (!saved.within) applied.origins++;
      } else if (end.reason instanceof NoStorage) {
        skip(1, `the storage of ${name}`, end.reason.message);
      } else {
        const error = end.reason;
        if (error instanceof TabholdError)
          error.message = `The storage of ${name} could not be written: ${error.message}.`;
        throw error;
      }
    }
    applied.cookies = written ?? (await writeCookies(access, fresh));
    const refused = fresh.length - applied.cookies;
    skip(refused, plural(refused, 'cookie'), 'refused by the browser');
    return applied;
  });
}

async function clear(access: StorageAccess, { sites, items, databases }: Replacement): Promise<void> {
  // Only a page's CDP session reaches the storage of a context other than the default one.
  const clearStorage = async (): Promise<void> => {
    const page = await access.lane.hiddenPage(access.browserContextId);
    await Promise.all(
      items.map((origin) => {
        const storageTypes = databases.includes(origin) ? 'local_storage,indexeddb,file_systems' : 'local_storage';
        return access.within(access.broker.call('Storage.clearDataForOrigin', { origin, storageTypes }, page));
      }),
    );
  };
  await Promise.all([removeCookies(access, new Sites(sites)), items.length > 0 && clearStorage()]);
}

/**
 * Comes to the number of entries that were refused. `setItem` returns before the item has left the page's process,
 * and is lost if that ends first. So the writer stays until a page in another process has seen every item.
 */
function writing(access: StorageAccess, saved: SavedFrame): Errand<number> {
  const { localStorage: items, indexedDB: databases = [], opfs: files = [] } = saved;
  const writeItems = async (writer: Document, witness: Document): Promise<number> => {
    const expecting = access.run(witness, 'expectItems', { items });
    const refused = access.run(writer, 'writeItems', { area: 'localStorage', items }, [expecting]);
    await access.run(witness, 'awaitItems', refused).value;
    return (await refused.value).length;
  };
  const work = async (writer: Document, witness?: Document): Promise<number> => {
    const refused = await Promise.all([
      witness ? writeItems(writer, witness) : 0,
      databases.length > 0 ? access.run(writer, 'writeDatabases', { databases }).value : 0,
      files.length > 0 ? access.run(writer, 'writeFiles', { files }).value : 0,
      writer.world.value,
    ]);
    return refused[0] + refused[1] + refused[2];
  };
  return { place: saved, apart: items.length > 0 ? [false, true] : [false], size: JSON.stringify(saved).length, work };
}
