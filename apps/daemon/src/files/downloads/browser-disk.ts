/** Reaches the browser's disk through a hidden page, as CDP has no commands for files. */

import { createWriteStream } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { eventParams } from '@tabhold/broker/exchange';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Params } from '@tabhold/protocol/cdp/types';
import { CHUNK_BYTES, CHUNKS_AHEAD } from '@tabhold/protocol/engine/limits';
import { pEvent } from 'p-event';
import { pMapIterable } from 'p-map';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import { isHidingRefused, OwnLane } from '../../browsers/own-lane.ts';

/** The URL of the downloads that `emptyFile` makes. */
export const EMPTY_DOWNLOAD = 'data:application/x-tabhold-empty,';

const MAKE_INPUT = 'globalThis.input = Object.assign(document.createElement("input"), { type: "file" })';
/** A download must leave this much of our disk free, as the database may be on it. */
const SPARE_BYTES = 128 * 2 ** 20;
const EMPTYING_MS = 10_000;

/** Copies a file of `bytes` from the browser's disk to ours, over the link. One that is not there gives an empty copy. */
export async function fetchFile(broker: BrokerHost, from: string, to: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(dirname(to));
  if (!(bytes + SPARE_BYTES <= bavail * bsize)) throw new Error(`the disk has no room for its ${bytes} bytes`);
  const copy = (hidden: boolean): Promise<void> =>
    OwnLane.during(broker, (lane) => pipeline(contentOf(lane, from, bytes, hidden), createWriteStream(to)));
  await copy(true).catch((error) => (isHidingRefused(error) ? copy(false) : Promise.reject(error)));
}

/** CDP cannot remove a file, but a download of nothing under the same name replaces it. */
export function emptyFile(broker: BrokerHost, folder: string, name: string): Promise<void> {
  return OwnLane.during(broker, async (lane) => {
    const { browserContextId } = await lane.call('Target.createBrowserContext', { disposeOnDetach: true }).result;
    const behavior = { behavior: 'allow', downloadPath: folder, browserContextId, eventsEnabled: true } as const;
    const [page] = await Promise.all([
      lane.hiddenPage(browserContextId),
      lane.call('Browser.setDownloadBehavior', behavior).result,
    ]);
    const link = JSON.stringify({ href: EMPTY_DOWNLOAD, download: name });
    const filter = (event: BrowserMessage): boolean =>
      event.method === 'Browser.downloadProgress' &&
      (eventParams<'Browser.downloadProgress'>(event).filePath ?? '').endsWith(name);
    const replaced = pEvent<'event', BrowserMessage>(broker, 'event', { filter });
    const expression = `Object.assign(document.createElement('a'), ${link}).click()`;
    const clicked = broker.call('Runtime.evaluate', { expression, userGesture: true }, page);
    await lane.answeredWithin(Promise.all([clicked, replaced]), EMPTYING_MS);
    replaced.cancel();
  });
}

/** The first piece, which is all of a small file, takes one round trip. */
async function* contentOf(lane: OwnLane, path: string, bytes: number, hidden: boolean): AsyncGenerator<Buffer> {
  const { broker } = lane;
  const page = lane.openPage(undefined, hidden);
  const input = lane.call('Runtime.evaluate', { expression: MAKE_INPUT }, page).get('result', 'objectId');
  const filled = lane.call('DOM.setFileInputFiles', { files: [path], objectId: input }, page);
  const first = lane.call('Runtime.evaluate', readingAt(0), page, { after: [filled] }).result;
  const read = async (at: number): typeof first =>
    at === 0
      ? first
      : filled.result.then(async () => broker.call('Runtime.evaluate', readingAt(at), await page.address));
  // On a direct link, everybody else waits behind the pieces that are on their way.
  const concurrency = broker.facts.lanesTakeTurns ? CHUNKS_AHEAD : 1;
  let left = bytes;
  for await (const { result } of pMapIterable(positionsUpTo(bytes), read, { concurrency })) {
    const piece = Buffer.from(String(result.value ?? ''), 'base64');
    left -= piece.length;
    if (left < 0) throw new Error(`the browser sent more than its ${bytes} bytes`);
    yield piece;
    if (piece.length < CHUNK_BYTES) return;
  }
}

function* positionsUpTo(bytes: number): Generator<number> {
  for (let at = 0; at <= bytes; at += CHUNK_BYTES) yield at;
}

function readingAt(position: number): Params<'Runtime.evaluate'> {
  const expression = `new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => resolve(reader.result?.split(',')[1]) });
    reader.readAsDataURL(input.files[0].slice(${position}, ${position + CHUNK_BYTES}));
  })`;
  return { expression, awaitPromise: true };
}
