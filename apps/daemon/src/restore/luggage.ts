/** What a session takes to another browser. */

import type { SavedState } from '@tabhold/protocol/api/logins';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Logins } from '../logins/logins.ts';
import type { Session } from '../sessions/session.ts';
import type { TabRecord } from '../store/records.ts';
import type { Source } from '../store/source.ts';

const MOST_NAMED = 10;

export interface Luggage {
  tabs: TabRecord[];
  currentTab: string | null;
  /** How the browser that had the tabs was reached. */
  from: Source;
  /** Without them, only tabs and settings go. With `replace`, what they lack has been deleted. */
  logins?: { state: SavedState; replace: boolean; takenAt?: number };
  /** What its browser has, and could not be packed. */
  lost: string[];
  notices: string[];
}

export async function packFromBrowser(session: Session, logins: Logins): Promise<Luggage> {
  const { state, lost } = await logins.capture(session);
  return { ...tabsOf(session), logins: { state, replace: true }, lost, notices: [] };
}

/** For a browser that is gone, or away. */
export function packFromStore(session: Session, logins: Logins): Luggage {
  const checkpoint = logins.checkpoint(session);
  const since =
    checkpoint && `what has changed in the ${formatDuration(Date.now() - checkpoint.takenAt)} since its checkpoint`;
  const lost = session.browser.state === 'gone' ? [] : [`${since ?? 'its logins'}, as its browser cannot be reached`];
  return { ...tabsOf(session), logins: checkpoint && { ...checkpoint, replace: true }, lost, notices: [] };
}

export function holdsLogins({ logins }: Luggage): boolean {
  const { cookies = [], origins = [], frames = [] } = logins?.state ?? {};
  return cookies.length + origins.length + frames.length > 0;
}

export function wouldLose({ lost }: Luggage): TabholdError {
  const more = lost.length > MOST_NAMED ? [`and ${lost.length - MOST_NAMED} more`] : [];
  const what = [...lost.slice(0, MOST_NAMED), ...more].join('; ');
  return new TabholdError(
    'conflict',
    `The session was not moved, and nothing has changed. A move would lose ${what}.`,
    {
      fix: 'To move it all the same, pass --force.',
    },
  );
}

function tabsOf({ tabs, browser, record }: Session): Pick<Luggage, 'tabs' | 'currentTab' | 'from'> {
  const hasQuit = browser.state !== 'ready' && tabs.size === 0;
  const last = hasQuit ? record.closedTabs.filter(({ withBrowser }) => withBrowser) : [...tabs.values()];
  const copies = last.filter(({ origin }) => origin !== 'client').map((tab) => ({ ...tab }));
  return { tabs: copies, currentTab: record.currentTab, from: browser.record.source };
}
