type Item = chrome.downloads.DownloadItem;

/** Chromium cuts a finished download's `data:` URL short. */
const COMPARED_URL_LENGTH = 1000;
const RECENT_DOWNLOADS = 50;

/** Finds where the downloads of held tabs were saved, which the debugger tells only the browser target. */
export class Downloads {
  readonly #idsByGuid = new Map<string, Promise<number | undefined>>();
  readonly #matched = new Set<number>();

  async follow(guid: string, url: string): Promise<{ filePath?: string; bytes: number }> {
    const match = this.#match(url);
    this.#idsByGuid.set(guid, match);
    const id = await match;
    const item = id === undefined ? undefined : await ended(id);
    this.#idsByGuid.delete(guid);
    return { filePath: item?.state === 'complete' ? item.filename : undefined, bytes: item?.bytesReceived ?? 0 };
  }

  async cancel(guid: string): Promise<void> {
    const id = await this.#idsByGuid.get(guid);
    if (id !== undefined) await chrome.downloads.cancel(id);
  }

  /** The two APIs share no id, so it is the latest download of that URL that is not already accounted for. */
  async #match(url: string): Promise<number | undefined> {
    const recent = await chrome.downloads.search({ orderBy: ['-startTime'], limit: RECENT_DOWNLOADS });
    const start = url.slice(0, COMPARED_URL_LENGTH);
    const same = (other: string): boolean => other.slice(0, COMPARED_URL_LENGTH) === start;
    const id = recent.find(({ id, finalUrl }) => same(finalUrl) && !this.#matched.has(id))?.id;
    if (id !== undefined) this.#matched.add(id);
    return id;
  }
}

function ended(id: number): Promise<Item | undefined> {
  return new Promise((resolve) => {
    const check = async (change: { id: number }): Promise<void> => {
      if (change.id !== id) return;
      const [item] = await chrome.downloads.search({ id });
      if (item?.state === 'in_progress') return;
      chrome.downloads.onChanged.removeListener(check);
      resolve(item);
    };
    chrome.downloads.onChanged.addListener(check);
    void check({ id });
  });
}
