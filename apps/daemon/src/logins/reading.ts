import { plural } from '@tabhold/protocol/amounts';
import type { SavedFrame, SavedOrigin, SavedTab, StorageItem } from '@tabhold/protocol/api/logins';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import { inHiddenPages } from './empty-pages.ts';
import { type Frame, framesOf, hasBucket, itemsOf } from './frames.ts';
import { nameOf, siteOf } from './sites.ts';
import { type Document, NoAnswer, type StorageAccess } from './storage-access.ts';

/** Of one origin's databases, and of its files. Past this, they hold a cache and no login. */
const MAX_LENGTH = MAX_STATE_BYTES / 4;
const TOO_LARGE = 'databases and files are each saved up to 16 MiB for an origin, and up to 48 MiB in all';

/** What was read from a tab's own page. */
export interface TabStorage {
  origin: string;
  items: StorageItem[];
  frames?: SavedTab['frames'];
}

/** An origin to be read, and whether its databases and files are too. */
export type WantedOrigins = Map<string, { databases: boolean }>;

/** One pass over tabs and then origins. What cannot be read is left out, and named. */
export class Reading {
  readonly notices: string[] = [];
  readonly lost: string[] = [];
  /** The origins in the tabs that were read. A frame of another site has storage apart, and is not among them. */
  readonly frames = new Set<string>();
  readonly silentTabs: string[] = [];
  /** Those, and the ones that failed. */
  readonly unreadTabs = new Set<string>();
  /** The origins that were read without some of their databases or files. */
  readonly partial = new Set<string>();
  readonly #documentsByOrigin = new Map<string, Document>();
  /** A page's own view of localStorage, which has what it wrote a moment ago. */
  readonly #itemsByOrigin = new Map<string, StorageItem[]>();
  readonly #partitionsByKey = new Map<string, { frame: Frame; items: StorageItem[]; hasBucket: boolean }>();

  /** `room` is for databases and files. The rest of what a saved state may hold is left to cookies and items. */
  constructor(
    private readonly access: StorageAccess,
    private room = MAX_STATE_BYTES * 0.75,
  ) {}

  /** With scripts in the tabs, through which their origins are then read too. That starts no process. */
  tabs(targetIds: string[]): Promise<Map<string, TabStorage>> {
    return this.#eachTab(targetIds, async (targetId) => {
      const document = await this.access.documentOf(targetId);
      if (!document) return undefined;
      const { origin, frames } = document;
      for (const frame of frames) if (siteOf(frame) === siteOf(origin)) this.frames.add(frame);
      const items = await this.access.run(document, 'readItems', { area: 'sessionStorage' });
      this.#documentsByOrigin.set(origin, document);
      return { origin, items: sorted(items) };
    });
  }

  /** With no help from the pages, which may be held still. It also finds what `partitions` reads. */
  stillTabs(targetIds: string[]): Promise<Map<string, TabStorage>> {
    const { access } = this;
    return this.#eachTab(targetIds, async (targetId) => {
      const frames = await access.withinTabPatience(access.attach(targetId).then((page) => framesOf(access, page)));
      const top = frames.find(({ isTop }) => isTop);
      if (!top) return undefined;
      for (const { origin, within } of frames) if (!within) this.frames.add(origin);
      const inner = [...new Map(frames.map((frame) => [frame.storageKey, frame])).values()]
        .filter(({ storageKey }) => storageKey !== top.storageKey)
        .map((frame) => this.#stillFrame({ ...frame, canBeAvoided: frame.canBeAvoided && top.canBeAvoided }));
      const [items, localStorage, ...ofFrames] = await access.within(
        Promise.all([itemsOf(access, top, 'sessionStorage'), itemsOf(access, top, 'localStorage'), ...inner]),
      );
      this.#itemsByOrigin.set(top.origin, localStorage);
      const kept = ofFrames.filter(({ sessionStorage }) => sessionStorage.length > 0);
      return { origin: top.origin, items: sorted(items), frames: kept.length > 0 ? kept : undefined };
    });
  }

  /** The storage of the cross-site frames that `stillTabs` has found. */
  async partitions(): Promise<SavedFrame[]> {
    const { access } = this;
    const saved: SavedFrame[] = [];
    await inHiddenPages(access, [...this.#partitionsByKey.values()], async ({ frame, items, hasBucket }, visit) => {
      const { origin, within } = frame;
      const read = async (): Promise<SavedOrigin> => {
        // Our frame will join this one's process, where it would wait in vain if that is paused.
        if (!frame.canBeAvoided) {
          await access.withinTabPatience(access.documentIn(frame).then((live) => access.run(live, 'awaitTask', null)));
        }
        return this.#origin(await visit(frame, { apart: true }), true, items, nameOf(frame));
      };
      const whole = hasBucket ? await read().catch(this.#noting(`databases and files of ${nameOf(frame)}`)) : undefined;
      saved.push({ origin, within, localStorage: sorted(items), ...whole });
    });
    return saved.sort((one, other) => (nameOf(one) < nameOf(other) ? -1 : 1));
  }

  /** Through a tab that `tabs` has read, or else a hidden page. In the order in which they were asked for. */
  async origins(wanted: WantedOrigins): Promise<SavedOrigin[]> {
    const found = new Map<string, SavedOrigin>();
    const read = async (document: Document): Promise<void> => {
      const { origin } = document;
      const withDatabases = wanted.get(origin)?.databases === true;
      found.set(origin, await this.#origin(document, withDatabases, this.#itemsByOrigin.get(origin), origin));
    };
    await Promise.allSettled(
      [...wanted.keys()].flatMap((origin) => this.#documentsByOrigin.get(origin) ?? []).map(read),
    );
    const rest = [...wanted.keys()].filter((origin) => !found.has(origin));
    await inHiddenPages(this.access, rest, (origin, visit) =>
      visit({ origin })
        .then(read)
        .catch(this.#noting(`storage of ${origin}`)),
    );
    return [...wanted.keys()].flatMap((origin) => found.get(origin) ?? []);
  }

  async #eachTab(
    targetIds: string[],
    read: (targetId: string) => Promise<TabStorage | undefined>,
  ): Promise<Map<string, TabStorage>> {
    const storages = new Map<string, TabStorage>();
    await Promise.all(
      targetIds.map(async (targetId) => {
        const storage = await read(targetId)
          .catch(async (error: unknown) => {
            if (error instanceof NoAnswer) {
              this.silentTabs.push(targetId);
              throw error;
            }
            // It may have been between two documents.
            return read(targetId);
          })
          .catch((error: Error) => {
            this.unreadTabs.add(targetId);
            return this.#noting(`sessionStorage of tab ${targetId}`)(error);
          });
        if (storage) storages.set(targetId, storage);
      }),
    );
    return storages;
  }

  async #stillFrame(frame: Frame): Promise<NonNullable<SavedTab['frames']>[number]> {
    const { access } = this;
    const { origin, within, storageKey } = frame;
    // A frame that is denied storage fails these.
    const [sessionStorage, items, bucket] = await Promise.all([
      itemsOf(access, frame, 'sessionStorage').catch(() => []),
      within && itemsOf(access, frame, 'localStorage').catch(() => []),
      within !== undefined && hasBucket(access, frame).catch(() => false),
    ]);
    if (items) this.#partitionsByKey.set(storageKey, { frame, items, hasBucket: bucket });
    return { origin, within, sessionStorage: sorted(sessionStorage) };
  }

  async #origin(
    document: Document,
    withDatabases: boolean,
    known: StorageItem[] | undefined,
    name: string,
  ): Promise<SavedOrigin> {
    const { access } = this;
    const { origin } = document;
    const maxLength = Math.min(MAX_LENGTH, this.room);
    const [items, read, files] = await Promise.all([
      known ?? access.run(document, 'readItems', { area: 'localStorage' }),
      withDatabases && access.run(document, 'readDatabases', { maxLength }),
      // A file that is being written fails its reader, which must not cost the rest.
      withDatabases && access.run(document, 'readFiles', { maxLength }).catch((error: Error) => error),
    ]);
    const localStorage = sorted(items);
    if (!read || !files) return { origin, localStorage };
    const leaveOut = (what: string, why: string): void => {
      this.partial.add(name);
      this.#leaveOut(what, why);
    };
    for (const [kind, count] of Object.entries(read.unsaved)) {
      leaveOut(`${plural(count, 'IndexedDB record')} of ${name} with a ${kind}`, 'that cannot be copied');
    }
    const indexedDB = read.databases.filter((database) => this.#takeRoom(database));
    const tooLarge = read.tooLarge + read.databases.length - indexedDB.length;
    if (tooLarge > 0) leaveOut(`${plural(tooLarge, 'database')} of ${name}`, TOO_LARGE);
    const opfs = Array.isArray(files) && (files.length === 0 || this.#takeRoom(files)) ? files : undefined;
    if (!opfs) leaveOut(`the private files of ${name}`, files instanceof Error ? files.message : TOO_LARGE);
    return { origin, localStorage, indexedDB, opfs: opfs?.length ? opfs : undefined };
  }

  /** Origins are read side by side, so what one was told of the room may be out of date. */
  #takeRoom(value: unknown): boolean {
    const left = this.room - Buffer.byteLength(JSON.stringify(value));
    if (left >= 0) this.room = left;
    return left >= 0;
  }

  #leaveOut(what: string, why: string): void {
    if (this.lost.includes(what)) return;
    this.lost.push(what);
    this.notices.push(`Left out ${what}: ${why}.`);
  }

  #noting(what: string): (error: Error) => undefined {
    return ({ message }) => {
      this.lost.push(`the ${what}`);
      this.notices.push(`The ${what} could not be read: ${message.replace(/\.$/, '')}.`);
    };
  }
}

function sorted(items: StorageItem[]): StorageItem[] {
  return items.sort((one, other) => (one.name < other.name ? -1 : 1));
}
