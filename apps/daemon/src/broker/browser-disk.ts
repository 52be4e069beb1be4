import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { INTERNAL_URL } from '../link/link.ts';
import type { Broker } from './broker.ts';
import type { Address } from './exchange.ts';

const READ_BYTES = 2 ** 20;

/** A file on the browser's disk, as a `File` in a hidden page. */
export interface BrowserFile {
  page: Address;
  objectId: string;
}

/** Copies a file from the browser's disk to ours, over the link. */
export function fetchFile(broker: Broker, from: string, to: string): Promise<void> {
  return withBrowserFile(broker, from, (file) => pipeline(contentOf(broker, file), createWriteStream(to)));
}

/** Opens a path as the browser sees it. It has a lane of its own, so that a large file holds up nobody. */
export async function withBrowserFile<T>(
  broker: Broker,
  path: string,
  use: (file: BrowserFile) => Promise<T>,
): Promise<T> {
  const { exchange } = broker;
  const lane = broker.link.openLane({ overflowed: () => exchange.closeLane(lane) });
  const { sessionId: own } = await exchange.call({ lane, sessionId: undefined }, 'Target.attachToBrowserTarget');
  try {
    const browser = { lane, sessionId: own };
    // A hidden target ends with the CDP session that made it.
    const hidden = { url: `${INTERNAL_URL}-files`, hidden: true, background: true };
    const { targetId } = await exchange.call(browser, 'Target.createTarget', hidden);
    const { sessionId } = await exchange.call(browser, 'Target.attachToTarget', { targetId, flatten: true });
    const page = { lane, sessionId };
    const expression = 'globalThis.input = Object.assign(document.createElement("input"), { type: "file" })';
    const input = await exchange.call(page, 'Runtime.evaluate', { expression });
    await exchange.call(page, 'DOM.setFileInputFiles', { files: [path], objectId: input.result.objectId });
    const file = await exchange.call(page, 'Runtime.evaluate', { expression: 'input.files[0]' });
    return await use({ page, objectId: file.result.objectId ?? '' });
  } finally {
    exchange.request(broker.root, 'Target.detachFromTarget', { sessionId: own }, () => exchange.closeLane(lane));
  }
}

async function* contentOf({ exchange }: Broker, { page, objectId }: BrowserFile): AsyncGenerator<Buffer> {
  const { uuid } = await exchange.call(page, 'IO.resolveBlob', { objectId });
  for (;;) {
    const { data, base64Encoded, eof } = await exchange.call(page, 'IO.read', {
      handle: `blob:${uuid}`,
      size: READ_BYTES,
    });
    yield Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
    if (eof) return;
  }
}
