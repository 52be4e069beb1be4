/** Builds a copy of a session on another browser: its context, logins and tabs. No server hears of any of it. */

import type { Restoration } from '@tabhold/protocol/api/restore';
import { TabholdError } from '@tabhold/protocol/errors';
import { safeUrl } from '@tabhold/protocol/redact';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { Browser } from '../browsers/browser.ts';
import { allEnded } from '../logins/all-ended.ts';
import { fillTab } from '../logins/load-tab.ts';
import type { Logins } from '../logins/logins.ts';
import { createContext } from '../sessions/place.ts';
import type { Session } from '../sessions/session.ts';
import type { TabRecord } from '../store/records.ts';
import { madeIsolated, needsContext } from './destination.ts';
import { holdsLogins, type Luggage } from './luggage.ts';
import { isBlank, whyNotCarried, whyNotReloaded } from './reloading.ts';

export interface Furnished extends Pick<Restoration, 'tabs' | 'logins' | 'isolated'> {
  hasCurrentTab: boolean;
}

/** With a context if it needs one, and nothing in that yet. It takes out of the luggage what cannot go there. */
export async function openStandIn(
  session: Session,
  browser: Browser,
  luggage: Luggage,
  everyone: Session[],
): Promise<Session> {
  const { source } = browser.record;
  if (session.options.extensions && source.kind !== 'launched')
    luggage.notices.push('Its extensions run only in a browser that tabhold launches.');
  if (!needsContext(session, source, holdsLogins(luggage), everyone)) return session.standInOn(browser, null);
  if (source.kind !== 'extension')
    return session.standInOn(browser, await createContext(browser, await browser.ready(), session.options));
  if (madeIsolated(session)) throw new TabholdError('unsupported', 'The extension cannot hold an isolated session.');
  luggage.logins = undefined;
  luggage.notices.push("Its checkpoint was not used: an extension cannot keep it out of the browser's profile.");
  return session.standInOn(browser, null);
}

export async function furnish(standIn: Session, luggage: Luggage, logins: Logins): Promise<Furnished> {
  const openTabs = async (): Promise<[string[], Restoration['tabs']]> => {
    const broker = await standIn.ready();
    const [targetIds] = await standIn.browser.patiently(() =>
      allEnded([openBlankTabs(standIn, broker, luggage), broker.warm()]),
    );
    return [
      targetIds,
      await allEnded(luggage.tabs.map((tab, at) => fill(standIn, luggage, tab, targetIds[at] as string))),
    ];
  };
  const [applied, [targetIds, tabs]] = await allEnded([
    luggage.logins && logins.apply(standIn, luggage.logins.state, luggage.logins),
    openTabs(),
  ]);
  luggage.lost.push(...(applied?.lost ?? []));
  return {
    tabs,
    isolated: standIn.contextId !== null,
    logins: applied ? { cookies: applied.cookies, origins: applied.origins } : null,
    hasCurrentTab: targetIds.length === tabs.length,
  };
}

/** One for each tab of the luggage, and one more if the current tab is not among them. */
async function openBlankTabs(standIn: Session, broker: BrokerHost, luggage: Luggage): Promise<string[]> {
  const current = luggage.tabs.findIndex(({ targetId }) => targetId === luggage.currentTab);
  const blank = { url: 'about:blank', browserContextId: standIn.contextId ?? undefined };
  const openings = Array.from({ length: luggage.tabs.length + (current === -1 ? 1 : 0) }, () =>
    broker.openTab(standIn.id, blank),
  );
  const targetIds = await allEnded(openings);
  standIn.update({ currentTab: targetIds.at(current) });
  return targetIds;
}

async function fill(
  standIn: Session,
  luggage: Luggage,
  tab: TabRecord,
  targetId: string,
): Promise<Restoration['tabs'][number]> {
  const { url } = tab;
  const saved = luggage.logins?.state.tabs ?? [];
  // Just after one restore, the checkpoint still has the ids of the tabs before it. So may a file.
  const isOutdated = !saved.some((one) => luggage.tabs.some(({ targetId }) => targetId === one.targetId));
  const { sessionStorage = [], frames } =
    saved.find((one) => (isOutdated ? one.url === url : one.targetId === tab.targetId)) ?? {};
  const shown = { targetId, formerTargetId: tab.targetId, url: safeUrl(url) };
  const why = whyNotReloaded(tab) ?? whyNotCarried(url, luggage.from, standIn.browser.record.source);
  if (why) return { ...shown, trouble: `The tab of ${shown.url} was left blank: ${why}.` };
  if (!isBlank(url)) luggage.lost.push(...(await fillTab(standIn, targetId, { url, sessionStorage, frames })));
  return { ...shown, trouble: null };
}
