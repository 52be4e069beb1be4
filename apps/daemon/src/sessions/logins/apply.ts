/** Puts saved logins into a session's browser context. No server hears of it. */

import type { LoadedState, SavedOrigin, SavedState } from '@tabhold/protocol/api/logins';
import type { Session } from '../session.ts';
import { holdsSomething } from './capture.ts';
import { writeCookies } from './cookies.ts';
import { type Document, StorageAccess } from './storage-access.ts';

export type Applied = Omit<LoadedState, 'tabs'> & { notices: string[] };

/** What the context already holds stays, unless the state has an entry of the same name. */
export function apply(session: Session, state: SavedState): Promise<Applied> {
  const work = async (access: StorageAccess): Promise<Applied> => {
    const fresh = state.cookies.filter(({ expires }) => expires < 0 || expires * 1000 > Date.now());
    const cookies = await writeCookies(access, fresh);
    const expired = state.cookies.length - fresh.length;
    const applied: Applied = { cookies, origins: 0, expired, invalid: fresh.length - cookies, notices: [] };
    const origins = state.origins.filter(holdsSomething);
    if (origins.length === 0) return applied;
    await access.withHiddenPage(async (visit) => {
      for (const saved of origins) {
        try {
          applied.invalid += await writeOrigin(access, await visit(saved.origin), saved);
          applied.origins++;
        } catch (error) {
          applied.invalid++;
          applied.notices.push(`The storage of ${saved.origin} could not be written: ${(error as Error).message}.`);
        }
      }
    });
    return applied;
  };
  return StorageAccess.during(session, work);
}

/** Resolves with the number of entries that were refused. */
async function writeOrigin(access: StorageAccess, document: Document, saved: SavedOrigin): Promise<number> {
  const [items, records] = await Promise.all([
    access.run(document, 'writeItems', { area: 'localStorage', items: saved.localStorage }),
    access.run(document, 'writeDatabases', { databases: saved.indexedDB ?? [] }),
  ]);
  return items + records;
}
