/** What a state speaks for. Only there does an entry that it lacks mean that the entry was deleted. */

import type { SavedState } from '@tabhold/protocol/api/logins';
import type { Session } from '../sessions/session.ts';
import { hostOf, siteOf } from './sites.ts';

export interface Coverage {
  /** Whose cookies were read. Never all, as the state may go to a profile that holds other sites. */
  sites: string[];
  /** The origins whose localStorage was read. */
  items: string[];
  /** Those of them whose databases and files were read with nothing left out. */
  databases: string[];
  /** The folder of the profile that it was read from. */
  profile: string | null;
}

export type Covered = SavedState & {
  /** A file has none, and speaks for the cookies and the localStorage of the sites that are in it. */
  coverage?: Coverage;
  /** Of one that a caller has named: the same whenever the same is named. */
  identity?: string;
};

/** A state, with what was skipped when it was read. */
export interface Source {
  state: Covered;
  invalid: number;
  notices: string[];
}

/** What is cleared before a state is written in its place. */
export type Replacement = Omit<Coverage, 'profile'> & { keepsDatabases: boolean };

/** The folder of the profile that holds the session's logins, if they are in one that tabhold launched. */
export function ownProfileOf({ browser, contextId }: Session): string | null {
  const { source } = browser.record;
  return contextId === null && source.kind === 'launched' ? source.profile : null;
}

/**
 * Chromium puts cookies and localStorage on disk up to half a minute late, and session cookies never, so for those the
 * state is the newer. Databases and files are on disk at once, so the profile that the state came from has them newer.
 */
export function replacementOf({ cookies, origins, coverage }: Covered, session: Session): Replacement {
  const named = origins.map(({ origin }) => origin);
  const { sites, items, databases, profile } = coverage ?? {
    sites: [...cookies.map((cookie) => cookie.partitionKey ?? `http://${hostOf(cookie)}`), ...named]
      .filter((url) => URL.canParse(url))
      .map(siteOf),
    items: named,
    databases: [],
    profile: null,
  };
  const keepsDatabases = profile !== null && profile === ownProfileOf(session);
  return { sites, items, databases: keepsDatabases ? [] : databases, keepsDatabases };
}
