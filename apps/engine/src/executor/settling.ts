// A page answers an action with requests and redraws. A look that is to show the result waits for those here, beside the
// page, so that it can cross the link together with the action.

import { plural } from '@tabhold/protocol/amounts';
import { formatDuration } from '@tabhold/protocol/duration';
import type { ServerPage } from '../internals.ts';
import { requestsOf } from './under-way.ts';

const ACTS =
  /^(goto|reload|goBack|goForward|click|dblclick|tap|hover|fill|type|press|(un)?check|selectOption|setInputFiles|drag|keyboard|mouse)/;
const QUIET_MS = 150;
const LOOK_EVERY_MS = 25;
/** A long poll never ends. */
const LONGEST_MS = 3000;

export class Settling {
  readonly #acting = new Map<Promise<unknown>, ServerPage>();

  /** `answered` must not reject. */
  track(page: ServerPage, method: string, answered: Promise<unknown>): void {
    if (!ACTS.test(method)) return;
    this.#acting.set(answered, page);
    void answered.then(() => this.#acting.delete(answered));
  }

  /** Waits for the page's actions under way, and then for its requests, apart from `earlier` ones. Gives a warning if it gave up. */
  async of(page: ServerPage, earlier = new Set(requestsOf(page))): Promise<string[]> {
    await Promise.all([...this.#acting].flatMap(([answered, on]) => (on === page ? answered : [])));
    for (let waited = 0, quiet = 0; quiet < QUIET_MS; waited += LOOK_EVERY_MS) {
      const { length } = requestsOf(page).filter((request) => !earlier.has(request));
      if (length > 0 && waited >= LONGEST_MS) {
        return [
          `The page still waited for ${plural(length, 'request')} after ${formatDuration(LONGEST_MS)}, so it may change yet.`,
        ];
      }
      quiet = length > 0 ? 0 : quiet + LOOK_EVERY_MS;
      await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    }
    return [];
  }
}
