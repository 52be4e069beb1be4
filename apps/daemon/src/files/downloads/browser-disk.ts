/** Reaches the browser's disk through a hidden page, as CDP has no commands for files. */

import { createWriteStream } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { eventParams } from '@tabhold/broker/exchange';
import type { Address } from '@tabhold/broker/state';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { pEvent } from 'p-event';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import { onOwnLane, openHiddenPage } from '../../browsers/own-lane.ts';

/** The URL of the downloads that `emptyFile` makes. */
export const EMPTY_DOWNLOAD = 'data:application/x-tabhold-empty,';

/** On a direct link, everybody else waits while one piece crosses. */
const READ_BYTES = 512 * 2 ** 10;
/** A download must leave this much of our disk free, as the database may be on it. */
const SPARE_BYTES = 128 * 2 ** 20;
const EMPTYING_MS = 10_000;

/** Copies a file of `bytes` from the browser's disk to ours, over the link. One that is not there gives an empty copy. */
export async function fetchFile(broker: BrokerHost, from: string, to: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(dirname(to));
  if (!(bytes + SPARE_BYTES <= bavail * bsize)) throw new Error(`the disk has no room for its ${bytes} bytes`);
  return onOwnLane(broker, async (browser) => {
    const page = await openHiddenPage(broker, browser, undefined);
    const expression = 'globalThis.input = Object.assign(document.createElement("input"), { type: "file" })';
    const input = await broker.call('Runtime.evaluate', { expression }, page);
    await broker.call('DOM.setFileInputFiles', { files: [from], objectId: input.result.objectId }, page);
    // A slice has no type. With a type of text, Chromium would read the bytes as UTF-8.
    const blob = await broker.call('Runtime.evaluate', { expression: 'input.files[0].slice()' }, page);
    await pipeline(contentOf(broker, page, blob.result.objectId ?? '', bytes), createWriteStream(to));
  });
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

async function* contentOf(broker: BrokerHost, page: Address, objectId: string, bytes: number): AsyncGenerator<Buffer> {
  const { uuid } = await broker.call('IO.resolveBlob', { objectId }, page);
  const read = { handle: `blob:${uuid}`, size: READ_BYTES };
  for (let left = bytes; ; ) {
    const { data, base64Encoded, eof } = await broker.call('IO.read', read, page);
    const piece = Buffer.from(String(data), base64Encoded ? 'base64' : 'utf8');
    left -= piece.length;
    if (left < 0) throw new Error(`the browser sent more than its ${bytes} bytes`);
    yield piece;
    if (eof) return;
  }
}
