import type { Target } from './targets.ts';

const WINDOW_MS = 2000;

interface Sighting {
  target: Target;
  url: string;
  at: number;
}

/**
 * A link opened with a modified or middle click makes a tab that names no opener. All that ties it to its source is
 * the source's `Page.frameRequestedNavigation`, with the URL that the tab is created with. Either may be heard first.
 */
export class FollowedLinks {
  #sources: Sighting[] = [];
  #tabs: Sighting[] = [];

  /** A tab asked for `url` in a new tab. Returns that one, if it has been seen. */
  requested(source: Target, url: string, now: number): Target | undefined {
    this.#expire(now);
    return pair({ target: source, url, at: now }, this.#sources, this.#tabs);
  }

  /** A tab with no opener and no owner was created. Returns its source, if it has been seen. */
  created(tab: Target, now: number): Target | undefined {
    this.#expire(now);
    return pair({ target: tab, url: tab.info.url, at: now }, this.#tabs, this.#sources);
  }

  #expire(now: number): void {
    this.#sources = this.#sources.filter(({ at }) => now - at < WINDOW_MS);
    this.#tabs = this.#tabs.filter(({ at, target }) => now - at < WINDOW_MS && !target.owner);
  }
}

function pair(sighting: Sighting, own: Sighting[], others: Sighting[]): Target | undefined {
  const { url, target } = sighting;
  const at = others.findIndex(
    (other) => other.url === url && other.target.info.browserContextId === target.info.browserContextId,
  );
  if (at !== -1) return others.splice(at, 1)[0]?.target;
  own.push(sighting);
  return undefined;
}
