import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import { safeUrl } from '@tabhold/protocol/redact';
import type { TabListener } from '../browsers/broker-host.ts';
import type { EventFields } from '../store/events.ts';
import type { Records, SessionRecord, TabRecord } from '../store/records.ts';
import { closedByQuitting, withClosed } from './closed-tabs.ts';
import { isPlaceholder } from './placeholder.ts';

/** A `data:` URL can be megabytes long. */
export const MAX_STORED_TEXT = 8192;

/** What the book needs of its session. */
export interface BookOwner {
  record: SessionRecord;
  /** Whether the tab is in a context that a client made. */
  isClients(targetId: string): boolean;
  store(write: (records: Records) => void): void;
  /** Leads to a call of `save`. */
  saveSoon(): void;
  report(type: string, fields: EventFields): void;
  /** A tab was bound or lost. */
  changed(): void;
  visited(url: string): void;
}

/** A session's tabs as they are stored, kept up to date from what the broker hears. */
export class TabBook implements TabListener {
  whyCurrentTabWent = 'the tab was closed';
  readonly #unsaved = new Set<TabRecord>();

  constructor(
    public tabs: Map<string, TabRecord>,
    private readonly owner: BookOwner,
  ) {}

  bind(info: TargetInfo, opened: boolean): void {
    const origin = this.owner.isClients(info.targetId) ? 'client' : null;
    const tab: TabRecord = { targetId: info.targetId, opened, origin, due: null, ...textOf(info) };
    this.tabs.set(tab.targetId, tab);
    this.#store(tab);
    this.owner.changed();
    this.owner.visited(info.url);
  }

  tabChanged(info: TargetInfo): void {
    const tab = this.tabs.get(info.targetId);
    const wasDue = tab?.due === 'load';
    if (!tab || (wasDue ? isPlaceholder(info.url) : tab.url === info.url && tab.title === info.title)) return;
    const { url } = tab;
    this.#unsaved.add(Object.assign(tab, textOf(info), wasDue && { due: null }));
    this.owner.saveSoon();
    if (wasDue || tab.url !== url) this.owner.visited(info.url);
  }

  /** Stores at once what is still to be done to a tab. One that is to load a URL goes by that until it shows a page. */
  setDue(targetId: string, change: Pick<TabRecord, 'due'> & { url?: string }): void {
    const tab = this.tabs.get(targetId);
    if (tab) this.#store(Object.assign(tab, change));
  }

  /** Stored at once, so that no crash leaves its URL on record without it. */
  tabLoaded(targetId: string, byPost: boolean): void {
    const tab = this.tabs.get(targetId);
    if (!tab || tab.origin === 'client' || (tab.origin === 'post') === byPost) return;
    tab.origin = byPost ? 'post' : null;
    this.#store(tab);
  }

  tabGone(targetId: string, cause: string): void {
    const { owner } = this;
    const tab = this.tabs.get(targetId);
    if (!tab) return;
    this.tabs.delete(targetId);
    this.#unsaved.delete(tab);
    const { id, currentTab, closedTabs } = owner.record;
    owner.store((records) => records.deleteTab(id, targetId));
    if (tab.origin !== 'client') this.#remember(withClosed(closedTabs, { ...tab, closedAt: Date.now() }, currentTab));
    const current = targetId === currentTab;
    if (current) this.whyCurrentTabWent = cause;
    owner.report('tab.gone', { targetId, url: safeUrl(tab.url), current, cause });
    owner.changed();
  }

  linkDropped(): void {
    if (this.tabs.size === 0) this.#remember(closedByQuitting(this.owner.record.closedTabs, Date.now()));
  }

  /** Writes the URLs and titles that have changed. */
  save(records: Records): void {
    for (const tab of this.#unsaved) records.saveTab(this.owner.record.id, tab);
    this.#unsaved.clear();
  }

  /** Gives up its tabs for those of another place. */
  replace(tabs: Map<string, TabRecord>): void {
    this.#unsaved.clear();
    this.tabs = tabs;
  }

  #store(tab: TabRecord): void {
    this.owner.store((records) => records.saveTab(this.owner.record.id, tab));
  }

  #remember(closedTabs: SessionRecord['closedTabs']): void {
    this.owner.record.closedTabs = closedTabs;
    this.owner.saveSoon();
  }
}

function textOf({ url, title }: TargetInfo): Pick<TabRecord, 'url' | 'title'> {
  return { url: url.slice(0, MAX_STORED_TEXT), title: title.slice(0, MAX_STORED_TEXT) };
}
