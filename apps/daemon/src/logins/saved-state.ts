import type { SavedOrigin, SavedTab } from '@tabhold/protocol/api/logins';
import type { TabStorage } from './reading.ts';
import { originOf } from './sites.ts';

export function withStorage(tab: SavedTab, storage: TabStorage | undefined): SavedTab {
  return storage && storage.origin === originOf(tab.url) ? { ...tab, sessionStorage: storage.items } : tab;
}

export function holdsSomething({ localStorage, indexedDB = [], opfs = [] }: SavedOrigin): boolean {
  return localStorage.length + indexedDB.length + opfs.length > 0;
}
