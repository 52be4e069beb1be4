// While a request waits, the daemon's status can say what for. A quick request is over before the first look.

import { formatBytes } from '@tabhold/protocol/amounts';
import type { Status } from '@tabhold/protocol/api/status';
import { formatDuration } from '@tabhold/protocol/duration';
import { type Api, LARGE_BYTES } from './api.ts';
import type { Wait } from './wait.ts';

const POLL_MS = 700;
/** A transfer is over once this many looks have seen little more than pings. */
const RECENT_LOOKS = 3;
const LEAST_MOVED_BYTES = 2000;

/** Polls the status until the wait ends. */
export function watchStatus(api: Api, wait: Wait, onStatus: (status: Status) => void): void {
  if (!wait.shown) return;
  let timer = setTimeout(look, POLL_MS);
  wait.ended.addEventListener('abort', () => clearTimeout(timer));
  async function look(): Promise<void> {
    const status = await api.peek<Status>('/v1/status', wait.ended);
    if (wait.ended.aborted) return;
    if (status) onStatus(status);
    timer = setTimeout(look, POLL_MS);
  }
}

/** Adds to a wait what its session's link is doing: an outage, or a large transfer. */
export function watchLink(api: Api, wait: Wait, session: string | undefined): void {
  // With a daemon elsewhere, the slow link is the one between it and us, and polling would load it.
  if (!api.local) return;
  type Counts = { bytesIn: number; bytesOut: number };
  /** As the transfer began, and at each recent look. */
  let first: Counts | undefined;
  const recent: Counts[] = [];
  watchStatus(api, wait, ({ sessions, browsers }) => {
    const own = sessions.find(({ id, name }) => session === undefined || session === id || session === name);
    const { state, link } = browsers.find(({ id }) => id === own?.browserId) ?? {};
    if (!link) return;
    const [before = link] = recent.splice(0, recent.push(link) - RECENT_LOOKS);
    const moved = link.bytesIn - before.bytesIn + link.bytesOut - before.bytesOut;
    if (!first || (before !== link && moved < LEAST_MOVED_BYTES)) first = link;
    const [down, up] = [link.bytesIn - first.bytesIn, link.bytesOut - first.bytesOut];
    if (state !== 'ready') {
      const heard = link.lastByteAgoMs === null ? '' : `, last heard ${formatDuration(link.lastByteAgoMs)} ago`;
      wait.measure(`the browser is ${state}${heard}`);
    } else if (Math.max(down, up) < LARGE_BYTES) wait.measure('');
    else wait.measure(down >= up ? `${formatBytes(down)} from the browser` : `${formatBytes(up)} to the browser`);
  });
}
