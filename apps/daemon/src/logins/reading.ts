import { plural } from '@tabhold/protocol/amounts';
import type { Place, SavedFrame, SavedOrigin, SavedTab, StorageItem } from '@tabhold/protocol/api/logins';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import { type Frame, framesOf, hasBucket, itemsOf } from './frames.ts';
import { type Found, readDocument, readPlaces, type Wanted } from './read-places.ts';
import { nameOf, siteOf } from './sites.ts';
import { NoAnswer, type StorageAccess, type TabDocument } from './storage-access.ts';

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
  /** Of the tabs that `tabs` has read. */
  readonly documentsByTab = new Map<string, TabDocument>();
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
      const items = await this.access.run(document, 'readItems', { area: 'sessionStorage' }).value;
      this.documentsByTab.set(targetId, document);
      return { origin, items: sorted(items) };
    });
  }

  /** With no help from the pages, which may be held still. It also finds what `partitions` reads. */
  stillTabs(targetIds: string[]): Promise<Map<string, TabStorage>> {
    const { access } = this;
    return this.#eachTab(targetIds, async (targetId) => {
      const page = access.attach(targetId);
      const { frames: finding, topKey: storageKey } = framesOf(access.lane, page);
      const ofTop = Promise.all([
        itemsOf(access.lane, { page, storageKey }, 'sessionStorage'),
        itemsOf(access.lane, { page, storageKey }, 'localStorage'),
      ]);
      // They fail in a tab that shows no web page.
      ofTop.catch(() => {});
      const frames = await access.withinTabPatience(finding);
      const top = frames.find(({ isTop }) => isTop);
      if (!top) return undefined;
      for (const { origin, within } of frames) if (!within) this.frames.add(origin);
      const inner = [...new Map(frames.map((frame) => [frame.storageKey, frame])).values()]
        .filter(({ storageKey }) => storageKey !== top.storageKey)
        .map((frame) => this.#stillFrame({ ...frame, canBeAvoided: frame.canBeAvoided && top.canBeAvoided }));
      const [[items, localStorage], ...ofFrames] = await access.within(Promise.all([ofTop, ...inner]));
      this.#itemsByOrigin.set(top.origin, localStorage);
      const kept = ofFrames.filter(({ sessionStorage }) => sessionStorage.length > 0);
      return { origin: top.origin, items: sorted(items), frames: kept.length > 0 ? kept : undefined };
    });
  }

  /** The storage of the cross-site frames that `stillTabs` has found. */
  async partitions(): Promise<SavedFrame[]> {
    const { access } = this;
    const all = [...this.#partitionsByKey.values()];
    const noting = ({ origin, within }: Place): ((error: Error) => undefined) =>
      this.#noting(`databases and files of ${nameOf({ origin, within })}`);
    const ifReadable = async ({ id, origin, within, page, canBeAvoided }: Frame): Promise<Wanted> => {
      // Our frame will join this one's process, where it would wait in vain if that is paused.
      if (!canBeAvoided) {
        const live = { origin, page, world: access.worldIn(page, id) };
        await access.withinTabPatience(access.run(live, 'awaitTask', null).value);
      }
      return { place: { origin, within }, withItems: false, withDatabases: true };
    };
    const withBuckets = all.filter(({ hasBucket }) => hasBucket).map(({ frame }) => frame);
    const wanted = await Promise.all(withBuckets.map((frame) => ifReadable(frame).catch(noting(frame))));
    const readable = wanted.filter((one) => one !== undefined);
    const found = await readPlaces(access, readable, this.room);
    const saved = all.map(({ frame: { origin, within }, items }): SavedFrame => {
      const one = found[readable.findIndex(({ place }) => place.origin === origin && place.within === within)];
      const whole = one instanceof Error ? noting({ origin, within })(one) : one;
      return { ...this.#origin({ origin, within }, { ...whole, items }), within };
    });
    return saved.sort((one, other) => (nameOf(one) < nameOf(other) ? -1 : 1));
  }

  /**
   * Through a tab that `tabs` has read, or else a hidden page. In the order in which they were asked for. It need not
   * wait for `stillTabs`, if it is told which origins those will give the items of, and when.
   */
  async origins(wanted: WantedOrigins, tabs?: { shown: string[]; read: Promise<unknown> }): Promise<SavedOrigin[]> {
    const { access } = this;
    const documents = new Map([...this.documentsByTab.values()].map((document) => [document.origin, document]));
    const hasItems = (origin: string): boolean =>
      this.#itemsByOrigin.has(origin) || Boolean(tabs?.shown.includes(origin));
    const all = [...wanted].map(
      ([origin, { databases }]): Wanted => ({
        place: { origin },
        withItems: !hasItems(origin),
        withDatabases: databases,
      }),
    );
    const foundByOrigin = new Map<string, Found | Error>();
    const readInTab = async (one: Wanted): Promise<void> => {
      const document = documents.get(one.place.origin);
      if (document) foundByOrigin.set(document.origin, await readDocument(access, document, one, this.room));
    };
    const readHidden = async (list: Wanted[]): Promise<void> => {
      const found = await readPlaces(access, list, this.room);
      for (const [at, { place }] of list.entries()) foundByOrigin.set(place.origin, found[at] as Found | Error);
    };
    await Promise.allSettled(all.map(readInTab));
    await Promise.all([readHidden(all.filter(({ place }) => !foundByOrigin.has(place.origin))), tabs?.read]);
    // Its tab did not answer, or had gone on to another origin.
    const lacking = all.filter(({ place, withItems }) => !withItems && !this.#itemsByOrigin.has(place.origin));
    await readHidden(lacking.map((one) => ({ ...one, withItems: true })));
    return all.flatMap(({ place }) => {
      const found = foundByOrigin.get(place.origin) as Found | Error;
      if (found instanceof Error) return this.#noting(`storage of ${place.origin}`)(found) ?? [];
      return this.#origin(place, { ...found, items: this.#itemsByOrigin.get(place.origin) ?? found.items });
    });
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
    const { lane } = this.access;
    const { origin, within, storageKey } = frame;
    // A frame that is denied storage fails these.
    const [sessionStorage, items, bucket] = await Promise.all([
      itemsOf(lane, frame, 'sessionStorage').catch(() => []),
      within && itemsOf(lane, frame, 'localStorage').catch(() => []),
      within !== undefined && hasBucket(lane, frame),
    ]);
    if (items) this.#partitionsByKey.set(storageKey, { frame, items, hasBucket: bucket });
    return { origin, within, sessionStorage: sorted(sessionStorage) };
  }

  #origin(place: Place, { items = [], read, files }: Found): SavedOrigin {
    const { origin } = place;
    const name = nameOf(place);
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
