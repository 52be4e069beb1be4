/** Reads a session's logins and tabs out of its browser. */

import type { CapturedState, SavedCookie, SavedOrigin, SavedTab, SaveRequest } from '@tabhold/protocol/api/logins';
import type { Session } from '../sessions/session.ts';
import { readDomain } from '../settings/domains.ts';
import { readCookies } from './cookies.ts';
import { type Covered, ownProfileOf } from './coverage.ts';
import { Reading, type WantedOrigins } from './reading.ts';
import { holdsSomething, withStorage } from './saved-state.ts';
import { hostOf, originOf, Sites, siteOf } from './sites.ts';
import { ownTabs, StorageAccess } from './storage-access.ts';

export type Captured = CapturedState & { state: Covered };

/** By default all of a context of the session's own, and of a shared profile the sites that it has visited. */
export function sitesOf(session: Session, visited: string[], { domains = [], allSites }: SaveRequest = {}): Sites {
  if (domains.length > 0) return new Sites(domains.map(readDomain));
  return new Sites(session.contextId || allSites ? undefined : visited.map(siteOf));
}

export async function capture(session: Session, visited: string[], request: SaveRequest): Promise<Captured> {
  const sites = sitesOf(session, visited, request);
  const originsOf = (urls: string[]): string[] =>
    urls.flatMap((url) => originOf(url) ?? []).filter((origin) => sites.hasOrigin(origin));
  const work = async (access: StorageAccess): Promise<Captured> => {
    const reading = new Reading(access);
    const tabs = tabsOf(session).filter(({ url }) => !request.domains?.length || sites.hasOrigin(url));
    const targetIds = tabs.map(({ targetId }) => targetId);
    // An extension has no hidden pages, and no `DOMStorage`.
    const needsScripts = session.browser.record.source.kind === 'extension';
    const read = Promise.all([
      readCookies(access).then((all) => all.filter((cookie) => sites.hasCookie(cookie))),
      needsScripts ? reading.tabs(targetIds) : reading.stillTabs(targetIds),
    ]);
    // Chromium has no list of the origins that store something. Beside those that were visited, these are the likely ones.
    const known = originsOf([...visited, ...(session.contextId ? [] : urlsInProfile(access))]);
    const readOthers = (cookies: SavedCookie[]): Promise<SavedOrigin[]> => {
      const { domains = [] } = session.contextId ? {} : request;
      const named = domains.length > 0 ? [...domains.map(readDomain), ...cookies.map(hostOf)] : [];
      const found = originsOf([...reading.frames, ...named.map((host) => `https://${host}`)]);
      return reading.origins(whole(found.filter((origin) => !known.includes(origin))));
    };
    const shown = originsOf(tabs.map(({ url }) => url));
    const [[cookies, storages], ofKnown, ofOthers, partitions] = await Promise.all([
      read,
      needsScripts ? read.then(() => reading.origins(whole(known))) : reading.origins(whole(known), { shown, read }),
      read.then(([cookies]) => readOthers(cookies)),
      read.then(() => reading.partitions()),
    ]);
    const origins = [...ofKnown, ...ofOthers];
    const frames = partitions.filter(holdsSomething);
    const items = origins.map(({ origin }) => origin);
    const databases = items.filter((origin) => !reading.partial.has(origin));
    const state = {
      coverage: { sites: visited.map(siteOf), items, databases, profile: ownProfileOf(session) },
      cookies,
      origins: origins.filter(holdsSomething),
      frames: frames.length > 0 ? frames : undefined,
      tabs: tabs.map((tab) => withStorage(tab, storages.get(tab.targetId))),
    };
    return { state, notices: reading.notices, lost: reading.lost };
  };
  return StorageAccess.during(session, work);
}

function whole(origins: string[]): WantedOrigins {
  return new Map(origins.map((origin) => [origin, { databases: true }]));
}

function urlsInProfile({ broker: { targets, facts } }: StorageAccess): string[] {
  return targets.all().flatMap(({ info }) => (info.browserContextId === facts.defaultContext ? info.url : []));
}

/** As the daemon knows them, which is without their sessionStorage. */
export function tabsOf(session: Session): (SavedTab & { targetId: string })[] {
  return ownTabs(session).map(({ info: { targetId, url } }) => ({
    url,
    current: targetId === session.record.currentTab,
    sessionStorage: [],
    targetId,
    posted: session.tabs.get(targetId)?.origin === 'post' || undefined,
  }));
}
