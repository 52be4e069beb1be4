/** Reads a session's logins and tabs out of its browser. */

import { plural } from '@tabhold/protocol/amounts';
import type { CapturedState, SavedOrigin, SavedTab, SaveRequest, StorageItem } from '@tabhold/protocol/api/logins';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import type { Session } from '../session.ts';
import { readDomain } from '../settings/domains.ts';
import { readCookies } from './cookies.ts';
import { hostOf, originOf, Sites, siteOf } from './sites.ts';
import { type Document, NoAnswer, ownTabs, StorageAccess } from './storage-access.ts';

/** Of one origin. Past this, IndexedDB holds a cache and no login. */
const MAX_DATABASES_LENGTH = MAX_STATE_BYTES / 4;

/** What was read from a tab's own page. */
export interface TabStorage {
  origin: string;
  items: StorageItem[];
}

/** An origin to be read, and whether its databases are too. */
export type WantedOrigins = Map<string, { databases: boolean }>;

/** By default all of a context of the session's own, and of a shared profile the sites that it has visited. */
export function sitesOf(session: Session, visited: string[], { domains = [], allSites }: SaveRequest = {}): Sites {
  if (domains.length > 0) return new Sites(domains.map(readDomain));
  return new Sites(session.contextId || allSites ? undefined : visited.map(siteOf));
}

export async function capture(session: Session, visited: string[], request: SaveRequest): Promise<CapturedState> {
  const sites = sitesOf(session, visited, request);
  const work = async (access: StorageAccess): Promise<CapturedState> => {
    const reading = new Reading(access);
    const tabs = tabsOf(session).filter(({ url }) => !request.domains?.length || sites.hasOrigin(url));
    const [allCookies, storages] = await Promise.all([
      readCookies(access),
      reading.tabs(tabs.map(({ targetId }) => targetId)),
    ]);
    const cookies = allCookies.filter((cookie) => sites.hasCookie(cookie));
    const candidates = [...visited, ...reading.frames];
    // Chromium has no list of the origins that store something. Where the session has not been, these are the likely ones.
    const named = request.domains?.length ? [...request.domains.map(readDomain), ...cookies.map(hostOf)] : [];
    if (!session.contextId) {
      const context = access.broker.facts.defaultContext;
      const open = access.broker.targets.all().filter(({ info }) => info.browserContextId === context);
      candidates.push(...open.map(({ info }) => info.url), ...named.map((host) => `https://${host}`));
    }
    const wanted = candidates.flatMap((url) => originOf(url) ?? []).filter((origin) => sites.hasOrigin(origin));
    const origins = await reading.origins(new Map(wanted.map((origin) => [origin, { databases: true }])));
    const state = {
      cookies,
      origins: origins.filter(holdsSomething),
      tabs: tabs.map((tab) => withStorage(tab, storages.get(tab.targetId))),
    };
    return { state, notices: reading.notices, lost: reading.lost };
  };
  return StorageAccess.during(session, work);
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

export function withStorage(tab: SavedTab, storage: TabStorage | undefined): SavedTab {
  return storage && storage.origin === originOf(tab.url) ? { ...tab, sessionStorage: storage.items } : tab;
}

export function holdsSomething({ localStorage, indexedDB = [] }: SavedOrigin): boolean {
  return localStorage.length + indexedDB.length > 0;
}

/** One pass over tabs and then origins. What cannot be read is left out, with a notice. */
export class Reading {
  readonly notices: string[] = [];
  readonly lost: string[] = [];
  /** The origins in the tabs that were read. A frame of another site has storage apart, which is not saved. */
  readonly frames = new Set<string>();
  readonly silentTabs: string[] = [];
  readonly #documentsByOrigin = new Map<string, Document>();

  /** `room` is for IndexedDB. The rest of what a file may hold is left to cookies and items. */
  constructor(
    private readonly access: StorageAccess,
    private room = MAX_STATE_BYTES * 0.75,
  ) {}

  async tabs(targetIds: string[]): Promise<Map<string, TabStorage>> {
    const storages = new Map<string, TabStorage>();
    const read = async (targetId: string): Promise<void> => {
      const document = await this.access.documentOf(targetId);
      if (!document) return;
      const { origin, frames } = document;
      for (const frame of frames) if (siteOf(frame) === siteOf(origin)) this.frames.add(frame);
      storages.set(targetId, {
        origin,
        items: await this.access.run(document, 'readItems', { area: 'sessionStorage' }),
      });
      this.#documentsByOrigin.set(origin, document);
    };
    await Promise.all(
      targetIds.map((targetId) =>
        read(targetId)
          .catch((error: unknown) => {
            // It may have been between two documents.
            if (!(error instanceof NoAnswer)) return read(targetId);
            this.silentTabs.push(targetId);
            throw error;
          })
          .catch(this.#noting(`The sessionStorage of tab ${targetId}`)),
      ),
    );
    return storages;
  }

  /** Through a tab that shows the origin, or else a hidden page. */
  async origins(wanted: WantedOrigins): Promise<SavedOrigin[]> {
    const found: SavedOrigin[] = [];
    const rest = new Map(wanted);
    for (const [origin, { databases }] of wanted) {
      const document = this.#documentsByOrigin.get(origin);
      const saved = document && (await this.#origin(document, databases).catch(() => undefined));
      if (saved && rest.delete(origin)) found.push(saved);
    }
    if (rest.size === 0) return found;
    await this.access
      .withHiddenPage(async (visit) => {
        for (const [origin, { databases }] of rest) {
          await visit(origin)
            .then(async (document) => found.push(await this.#origin(document, databases)))
            .catch(this.#noting(`The storage of ${origin}`));
        }
      })
      .catch(this.#noting(`The storage of ${plural(rest.size, 'origin')} with no open tab`));
    return found;
  }

  async #origin(document: Document, withDatabases: boolean): Promise<SavedOrigin> {
    const { origin } = document;
    const maxLength = Math.min(MAX_DATABASES_LENGTH, this.room);
    const [localStorage, read] = await Promise.all([
      this.access.run(document, 'readItems', { area: 'localStorage' }),
      withDatabases && this.access.run(document, 'readDatabases', { maxLength }),
    ]);
    if (!read) return { origin, localStorage };
    const { databases, unsaved, tooLarge } = read;
    this.room -= Buffer.byteLength(JSON.stringify(databases));
    if (unsaved > 0) {
      this.lost.push(`${plural(unsaved, 'IndexedDB record')} of ${origin}`);
      this.notices.push(
        `Left out ${plural(unsaved, 'IndexedDB record')} of ${origin}: the format holds no blobs, files or cryptographic keys.`,
      );
    }
    if (tooLarge > 0) {
      this.lost.push(`${plural(tooLarge, 'database')} of ${origin}`);
      this.notices.push(
        `Left out ${plural(tooLarge, 'database')} of ${origin}: IndexedDB is saved up to 16 MiB for an origin, and 48 MiB in all.`,
      );
    }
    return { origin, localStorage, indexedDB: databases };
  }

  #noting(what: string): (error: Error) => void {
    return ({ message }) => {
      this.lost.push(what.replace('The', 'the'));
      this.notices.push(`${what} could not be read: ${message.replace(/\.$/, '')}.`);
    };
  }
}
