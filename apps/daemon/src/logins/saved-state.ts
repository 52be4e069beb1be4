import type { SavedOrigin, SavedTab } from '@tabhold/protocol/api/logins';
import type { TabStorage } from './reading.ts';
import { originOf } from './sites.ts';

export function withStorage(tab: SavedTab, storage: TabStorage | undefined): SavedTab {
  if (!storage || storage.origin !== originOf(tab.url)) return tab;
  return { ...tab, sessionStorage: storage.items, frames: storage.frames };
}

export function holdsSomething({ localStorage, indexedDB = [], opfs = [] }: SavedOrigin): boolean {
  return localStorage.length + indexedDB.length + opfs.length > 0;
}
