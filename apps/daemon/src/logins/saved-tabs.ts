/** Opens the tabs of a saved state in a session, and tells what a load came to. */

import { plural } from '@tabhold/protocol/amounts';
import type { LoadOutcome, SavedTab } from '@tabhold/protocol/api/logins';
import { safeUrl } from '@tabhold/protocol/redact';
import type { Session } from '../sessions/session.ts';
import { openTab } from '../sessions/tabs.ts';
import type { Applied } from './apply.ts';
import { tabsOf } from './capture.ts';
import type { Source } from './coverage.ts';
import { loadTab } from './load-tab.ts';
import { originOf } from './sites.ts';

/** A saved tab, and the session's tab that is to show it. */
export type PlacedTab = [targetId: string, SavedTab];

/** Each takes a tab that shows its URL already, or else a blank one, or else a new one. */
export async function placeTabs(session: Session, saved: SavedTab[]): Promise<PlacedTab[]> {
  const free = tabsOf(session).filter(({ posted }) => !posted);
  const take = (url: string): string | undefined => {
    const at = free.findIndex((tab) => tab.url === url);
    return at === -1 ? undefined : free.splice(at, 1)[0]?.targetId;
  };
  const placed: PlacedTab[] = [];
  for (const tab of saved.filter(({ url, posted }) => originOf(url) && !posted)) {
    placed.push([take(tab.url) ?? take('about:blank') ?? (await openTab(session)).targetId, tab]);
  }
  const [currentTab] = placed.find(([, { current }]) => current) ?? placed[0] ?? [];
  if (currentTab) session.update({ currentTab });
  return placed;
}

/** Resolves to notices. */
export async function loadTabs(session: Session, placed: PlacedTab[]): Promise<string[]> {
  const notices = await Promise.all(placed.map(([targetId, tab]) => loadTab(session, targetId, tab)));
  return notices.flat();
}

export function outcomeOf(
  source: Source,
  { cookies, origins, expired, ...applied }: Applied,
  tabs: { count: number; notices: string[] },
): LoadOutcome {
  const invalid = applied.invalid + source.invalid;
  const posts = source.state.tabs
    .filter(({ url, posted }) => originOf(url) && posted)
    .map(({ url }) => `${safeUrl(url)} came from a POST, and was not requested again.`);
  const skipped = [
    expired > 0 && plural(expired, 'expired cookie'),
    invalid > 0 && `${invalid} invalid ${invalid === 1 ? 'entry' : 'entries'}`,
  ].filter(Boolean);
  const notices = [...source.notices, ...applied.notices, ...posts, ...tabs.notices];
  if (skipped.length > 0) notices.push(`Skipped ${skipped.join(' and ')}.`);
  return { loaded: { cookies, origins, tabs: tabs.count, expired, invalid }, notices };
}
