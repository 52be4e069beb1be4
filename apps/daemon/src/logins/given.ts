/**
 * Which states a session has been given. A job that passes the same `--state` each time it reuses its session must not
 * put an old cookie over one that the site has renewed since, while a state that is new to the session has to count.
 */

import { createHash } from 'node:crypto';
import type { SavedCookie, SavedState } from '@tabhold/protocol/api/logins';
import type { Session } from '../sessions/session.ts';
import type { Covered } from './coverage.ts';
import type { LoginFiles } from './login-files.ts';
import { holdsSomething } from './saved-state.ts';

const MAX_KEPT = 20;

export function identityOf(state: SavedState): string {
  return createHash('sha256').update(JSON.stringify(state)).digest('hex');
}

export class Given {
  constructor(private readonly files: LoginFiles) {}

  /** On a browser that it came to without its logins, it has none. */
  identitiesOf({ id, browser }: Session): string[] {
    const given = this.files.read(id, 'given');
    return given?.browserIds.includes(browser.id) ? given.identities : [];
  }

  /** It has taken the place of all before it. */
  loaded({ id, browser }: Session, identity: string): void {
    this.files.write(id, 'given', { browserIds: [browser.id], identities: [identity] });
  }

  saved(session: Session, identity: string): void {
    const [first = identity, ...later] = new Set([...this.identitiesOf(session), identity]);
    const identities = [first, ...later.slice(-MAX_KEPT)];
    this.files.write(session.id, 'given', { browserIds: [session.browser.id], identities });
  }

  /** Both browsers count, as the move may yet fail. */
  carried(session: Session, standIn: Session): void {
    const identities = this.identitiesOf(session);
    const browserIds = [session.browser.id, standIn.browser.id];
    if (identities.length > 0) this.files.write(session.id, 'given', { browserIds, identities });
  }
}

/** The entries of `state` of whose names `held` is known to have none. */
export function lacking(state: SavedState, held: Covered): SavedState {
  const without = <T>(list: T[] = [], others: T[] = [], keyOf: (entry: T) => string): T[] => {
    const keys = new Set(others.map(keyOf));
    return list.filter((entry) => !keys.has(keyOf(entry)));
  };
  const cookieKey = ({ name, domain, path, partitionKey }: SavedCookie): string =>
    JSON.stringify([name, domain, path, partitionKey]);
  const heldByOrigin = new Map(held.origins.map((saved) => [saved.origin, saved]));
  const origins = state.origins.map(({ origin, localStorage, indexedDB, opfs }) => {
    const has = heldByOrigin.get(origin);
    const whole = held.coverage?.databases.includes(origin);
    return {
      origin,
      localStorage: held.coverage?.items.includes(origin)
        ? without(localStorage, has?.localStorage, ({ name }) => name)
        : [],
      indexedDB: whole ? without(indexedDB, has?.indexedDB, ({ name }) => name) : [],
      opfs: whole ? without(opfs, has?.opfs, ({ path }) => path) : [],
    };
  });
  return {
    cookies: without(state.cookies, held.cookies, cookieKey),
    origins: origins.filter(holdsSomething),
    tabs: [],
  };
}
