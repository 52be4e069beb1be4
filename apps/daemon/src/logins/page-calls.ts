import type { SavedDatabase, SavedFile, StorageItem } from '@tabhold/protocol/api/logins';

export type StorageArea = 'localStorage' | 'sessionStorage';

/** What the files of in-page/ export. Each function takes and gives JSON. */
export interface PageCalls {
  readItems(asked: { area: StorageArea }): StorageItem[];
  /** Gives the names of those that did not fit. */
  writeItems(given: { area: StorageArea; items: StorageItem[] }): string[];
  /** Starts to look out for what another page is about to put into localStorage. */
  expectItems(asked: { items: StorageItem[] }): void;
  /** Resolves once all of the expected items have been seen, but for those. */
  awaitItems(refused: string[]): Promise<void>;
  /** `unsaved` counts the records that the format cannot hold by what is in them, and `tooLarge` the databases past `maxLength`. */
  readDatabases(asked: {
    maxLength: number;
  }): Promise<{ databases: SavedDatabase[]; unsaved: Record<string, number>; tooLarge: number }>;
  /** Resolves once Chromium has committed them, with the number of records and databases that are invalid. */
  writeDatabases(given: { databases: SavedDatabase[] }): Promise<number>;
  readFiles(asked: { maxLength: number }): Promise<SavedFile[] | 'too large'>;
  /** Gives the number that are invalid. */
  writeFiles(given: { files: SavedFile[] }): Promise<number>;
  /** Resolves once the frame has loaded. */
  addFrame(given: { url: string }): Promise<void>;
  /** Resolves unless the page's process is paused or hung. */
  awaitTask(nothing: null): Promise<void>;
  /** Calls the binding with '' whenever `document.cookie` has changed, and with the origin whenever its files have. */
  watchChanges(asked: { binding: string; everyMs: number }): Promise<void>;
}
