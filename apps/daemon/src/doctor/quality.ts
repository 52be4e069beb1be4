// What the measurements of a link mean for its user.

import type { Check } from '@tabhold/protocol/api/doctor';
import { ok, warn } from '@tabhold/protocol/checks';
import { formatDuration } from '@tabhold/protocol/duration';
import { WORTH_WHILE_RTT_MS } from '@tabhold/read-ahead/reader';
import type { RoundTrip, Throughput } from './measure.ts';

/** The round trips of a click over CDP. Read-ahead needs a keeper, and a link that is slow enough to be worth it. */
const CLICK_ROUND_TRIPS = { plain: { playwright: 10, puppeteer: 13 }, readAhead: { playwright: 5, puppeteer: 2 } };
const KEY_ROUND_TRIPS = 2;
/** Playwright's helper script, compressed, which it uploads at the first locator in each document. A keeper remembers it. */
const HELPER_BYTES = 75_000;
const SLOW_CLICK_MS = 1000;
const SLOW_BYTES_PER_SECOND = 100_000;
const BESIDE_THE_BROWSER = "Run a daemon on the browser's machine and point `tabhold --daemon <url>` at it";

export function judgeRoundTrip({ medianMs, jitterMs }: RoundTrip, deadAfter: number): Check {
  const message = `A command takes ${duration(medianMs)}, give or take ${duration(jitterMs)}.`;
  const slowMs = medianMs + 2 * jitterMs;
  if (slowMs < deadAfter / 4) return ok('round-trip', message);
  return warn(
    'round-trip',
    `${message} That is close to deadAfter (${formatDuration(deadAfter)}), so a slow moment may be taken for a drop.`,
    `Raise the deadAfter setting to ${Math.ceil((8 * slowMs) / 1000)}s or more.`,
  );
}

export function judgeCompression(compressed: boolean): Check {
  if (compressed) return ok('compression', 'Messages are compressed.');
  return warn(
    'compression',
    'The endpoint declined compression, so snapshots and page text cross at several times the size.',
    'Have the proxy in front of the browser pass the Sec-WebSocket-Extensions header on.',
  );
}

export function judgeThroughput({ up, down }: Throughput): Check {
  const message = `${rate(down)} from the browser, ${rate(up)} to it.`;
  if (Math.min(up, down) >= SLOW_BYTES_PER_SECOND) return ok('throughput', message);
  return warn(
    'throughput',
    `${message} A screenshot of 500 KB takes about ${duration((500_000 / down) * 1000)}.`,
    'Prefer `snapshot -i` and JPEG screenshots, and give slow steps a longer timeout.',
  );
}

export function judgeClick({ medianMs }: RoundTrip, throughput: Throughput | null, hasKeeper: boolean): Check {
  const { playwright: clickMs, puppeteer } = clickCosts(medianMs, hasKeeper);
  const firstMs = throughput ? (HELPER_BYTES / throughput.up) * 1000 : 0;
  const first =
    firstMs >= 100
      ? ` Playwright's first click ${hasKeeper ? '' : 'on each page '}costs ${duration(firstMs)} more.`
      : '';
  const message = `The link adds about ${duration(clickMs)} to a click by Playwright over CDP, ${duration(puppeteer)} to one by Puppeteer, and ${duration(KEY_ROUND_TRIPS * medianMs)} to each typed key.${first}`;
  if (clickMs + firstMs < SLOW_CLICK_MS) return ok('click', message);
  return warn(
    'click',
    message,
    `${BESIDE_THE_BROWSER}: a whole script then costs one exchange. For typing alone, \`session new --pipeline-input\` will do.`,
  );
}

/** `hindrance` says why the browser cannot host one. */
export function judgeEngine({ medianMs }: RoundTrip, hindrance: string | null): Check {
  if (hindrance)
    return warn(
      'engine',
      hindrance,
      'Allow sandboxed frames and workers from blob: URLs in the browser, or bring it up to date.',
    );
  const costs = `${duration(medianMs)} to a click, and not ${duration(clickCosts(medianMs, true).playwright)}`;
  return ok(
    'engine',
    `The browser can host an engine. With \`exec\` or \`session url --playwright\`, the link then adds about ${costs}.`,
  );
}

function clickCosts(medianMs: number, hasKeeper: boolean): { playwright: number; puppeteer: number } {
  const { playwright, puppeteer } =
    CLICK_ROUND_TRIPS[hasKeeper && medianMs >= WORTH_WHILE_RTT_MS ? 'readAhead' : 'plain'];
  return { playwright: playwright * medianMs, puppeteer: puppeteer * medianMs };
}

function duration(ms: number): string {
  return ms < 10 ? `${ms.toFixed(1)}ms` : formatDuration(ms);
}

function rate(bytesPerSecond: number): string {
  return bytesPerSecond >= 1e6
    ? `${(bytesPerSecond / 1e6).toFixed(1)} MB/s`
    : `${Math.round(bytesPerSecond / 1e3)} KB/s`;
}
