/** Opens the tabs of a saved state in a session, and tells what a load came to. */

import { plural } from '@tabhold/protocol/amounts';
import type { LoadOutcome, SavedTab } from '@tabhold/protocol/api/logins';
import { safeUrl } from '@tabhold/protocol/redact';
import type { Session } from '../sessions/session.ts';
import { allEnded } from './all-ended.ts';
import type { Applied } from './apply.ts';
import { tabsOf } from './capture.ts';
import type { Source } from './coverage.ts';
import { fillTab, loadDueTab } from './load-tab.ts';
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
  const wanted = saved.filter(({ url, posted }) => originOf(url) && !posted);
  const placed = await allEnded(
    wanted.map(
      async (tab): Promise<PlacedTab> => [take(tab.url) ?? take('about:blank') ?? (await openBlankTab(session)), tab],
    ),
  );
  const [currentTab] = placed.find(([, { current }]) => current) ?? placed[0] ?? [];
  if (currentTab) session.update({ currentTab });
  return placed;
}

/** Resolves once it has the session's settings. */
async function openBlankTab(session: Session): Promise<string> {
  const broker = await session.prepared();
  const targetId = await broker.openTab(session.id, {
    url: 'about:blank',
    browserContextId: session.contextId ?? undefined,
  });
  await session.tabGate?.(targetId);
  return targetId;
}

/** Resolves to notices. No page is asked for before the `logins` are in. */
export async function loadTabs(session: Session, placed: PlacedTab[], logins?: Promise<unknown>): Promise<string[]> {
  const load = async ([targetId, tab]: PlacedTab): Promise<string[]> => {
    const lost = await fillTab(session, targetId, tab);
    await logins;
    return [lost.map((what) => `Left out ${what}.`), (await loadDueTab(session, targetId)) ?? []].flat();
  };
  return (await Promise.all(placed.map(load))).flat();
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
