/** Puts saved logins into a session's browser context. No server hears of it. */

import { plural } from '@tabhold/protocol/amounts';
import type { LoadedState, SavedFrame } from '@tabhold/protocol/api/logins';
import { TabholdError } from '@tabhold/protocol/errors';
import { openHiddenPage } from '../browsers/own-lane.ts';
import type { Session } from '../sessions/session.ts';
import { removeCookies, writeCookies } from './cookies.ts';
import { type Covered, type Replacement, replacementOf } from './coverage.ts';
import { inHiddenPages, type Visit } from './empty-pages.ts';
import { holdsSomething } from './saved-state.ts';
import { nameOf, Sites } from './sites.ts';
import { NoStorage, StorageAccess } from './storage-access.ts';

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
    await inHiddenPages(access, places, async (saved, visit, visitBeside) => {
      const name = nameOf(saved);
      try {
        const due = replacement?.keepsDatabases ? { ...saved, indexedDB: [], opfs: [] } : saved;
        const refused = await writePlace(access, due, visit, visitBeside);
        const entries = `${refused} ${refused === 1 ? 'entry' : 'entries'} of ${name}`;
        skip(refused, entries, 'invalid, or past the quota');
        if (!saved.within) applied.origins++;
      } catch (error) {
        const { message } = error as Error;
        if (error instanceof NoStorage) return skip(1, `the storage of ${name}`, message);
        if (error instanceof TabholdError) error.message = `The storage of ${name} could not be written: ${message}.`;
        throw error;
      }
    });
    // Last, so that a failure above does not leave a session with the cookies of one login and the storage of another.
    applied.cookies = await writeCookies(access, fresh);
    const refused = fresh.length - applied.cookies;
    skip(refused, plural(refused, 'cookie'), 'refused by the browser');
    return applied;
  });
}

async function clear(access: StorageAccess, { sites, items, databases }: Replacement): Promise<void> {
  // Only a page's CDP session reaches the storage of a context other than the default one.
  const clearStorage = async (): Promise<void> => {
    const page = await openHiddenPage(access.broker, access.browser, access.browserContextId);
    await Promise.all(
      items.map((origin) => {
        const storageTypes = databases.includes(origin) ? 'local_storage,indexeddb,file_systems' : 'local_storage';
        return access.within(access.broker.call('Storage.clearDataForOrigin', { origin, storageTypes }, page));
      }),
    );
    page.close();
  };
  await Promise.all([removeCookies(access, new Sites(sites)), items.length > 0 && clearStorage()]);
}

/**
 * Resolves with the number of entries that were refused. `setItem` returns before the item has left the page's process,
 * and is lost if that ends first. So the writer stays until a page in another process has seen every item.
 */
async function writePlace(access: StorageAccess, saved: SavedFrame, visit: Visit, visitBeside: Visit): Promise<number> {
  const { localStorage: items, indexedDB: databases = [], opfs: files = [] } = saved;
  const [writer, witness] = await Promise.all([visit(saved), items.length > 0 && visitBeside(saved, { apart: true })]);
  const writeItems = async (): Promise<number> => {
    if (!witness) return 0;
    await access.run(witness, 'expectItems', { items });
    const refused = await access.run(writer, 'writeItems', { area: 'localStorage', items });
    await access.run(witness, 'awaitItems', { refused });
    return refused.length;
  };
  const refused = await Promise.all([
    writeItems(),
    databases.length > 0 ? access.run(writer, 'writeDatabases', { databases }) : 0,
    files.length > 0 ? access.run(writer, 'writeFiles', { files }) : 0,
  ]);
  return refused[0] + refused[1] + refused[2];
}
