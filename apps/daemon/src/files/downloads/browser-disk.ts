/** Reaches the browser's disk through a hidden page, as CDP has no commands for files. */

import { createWriteStream } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { eventParams } from '@tabhold/broker/exchange';
import { ROOT } from '@tabhold/broker/state';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { INTERNAL_URL } from '@tabhold/protocol/cdp/targets';
import type { Params } from '@tabhold/protocol/cdp/types';
import { CHUNK_BYTES, CHUNKS_AHEAD } from '@tabhold/protocol/engine/limits';
import { pEvent } from 'p-event';
import { pMapIterable } from 'p-map';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import { onOwnLane, openHiddenPage } from '../../browsers/own-lane.ts';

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
    pipeline(contentOf(broker, from, bytes, hidden), createWriteStream(to));
  // Chromium makes no hidden page while it has no other.
  await copy(true).catch((error: Error) =>
    error.message.startsWith('Hidden target') ? copy(false) : Promise.reject(error),
  );
}

/** CDP cannot remove a file, but a download of nothing under the same name replaces it. */
export function emptyFile(broker: BrokerHost, folder: string, name: string): Promise<void> {
  return onOwnLane(broker, async (browser) => {
    const { browserContextId } = await broker.call('Target.createBrowserContext', { disposeOnDetach: true }, browser);
    const behavior = { behavior: 'allow', downloadPath: folder, browserContextId, eventsEnabled: true } as const;
    const [page] = await Promise.all([
      openHiddenPage(broker, browser, browserContextId),
      broker.call('Browser.setDownloadBehavior', behavior, browser),
    ]);
    const link = JSON.stringify({ href: EMPTY_DOWNLOAD, download: name });
    const filter = (event: BrowserMessage): boolean =>
      event.method === 'Browser.downloadProgress' &&
      (eventParams<'Browser.downloadProgress'>(event).filePath ?? '').endsWith(name);
    const replaced = pEvent<'event', BrowserMessage>(broker, 'event', { filter });
    const expression = `Object.assign(document.createElement('a'), ${link}).click()`;
    const clicked = broker.call('Runtime.evaluate', { expression, userGesture: true }, page);
    await broker.answeredWithin(Promise.all([clicked, replaced]), EMPTYING_MS, browser);
    replaced.cancel();
  });
}

/** The first piece, which is all of a small file, takes one round trip. */
async function* contentOf(broker: BrokerHost, path: string, bytes: number, hidden: boolean): AsyncGenerator<Buffer> {
  const { exchange } = broker.core;
  const lane = exchange.openLane();
  const chain = broker.chain({ ...ROOT, lane });
  const root = chain.call('Target.attachToBrowserTarget');
  const browser = { sessionId: root.get('sessionId') };
  const tab = chain.call('Target.createTarget', { url: `${INTERNAL_URL}-page`, hidden, background: true }, browser);
  const attached = chain.call('Target.attachToTarget', { targetId: tab.get('targetId'), flatten: true }, browser);
  const page = { sessionId: attached.get('sessionId') };
  const input = chain.call('Runtime.evaluate', { expression: MAKE_INPUT }, page).get('result', 'objectId');
  const filled = chain.call('DOM.setFileInputFiles', { files: [path], objectId: input }, page);
  const first = chain.call('Runtime.evaluate', readingAt(0), page, { after: [filled] });
  try {
    await chain.run();
    const address = { lane, sessionId: (await attached.result).sessionId };
    const read = (at: number): typeof first.result =>
      at === 0 ? first.result : broker.call('Runtime.evaluate', readingAt(at), address);
    let left = bytes;
    for await (const { result } of pMapIterable(positionsUpTo(bytes), read, { concurrency: CHUNKS_AHEAD })) {
      const piece = Buffer.from(String(result.value ?? ''), 'base64');
      left -= piece.length;
      if (left < 0) throw new Error(`the browser sent more than its ${bytes} bytes`);
      yield piece;
      if (piece.length < CHUNK_BYTES) return;
    }
  } finally {
    tab.result.then(({ targetId }) => broker.call('Target.closeTarget', { targetId })).catch(() => {});
    root.result.then((session) => broker.call('Target.detachFromTarget', session, ROOT)).catch(() => {});
    exchange.closeLane(lane);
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
