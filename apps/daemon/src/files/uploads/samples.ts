/** Enough of a file to tell whether two disks have the same one at a path: its size and its first bytes. */

import { open, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { CdpSession } from '@tabhold/broker/state';
import { CdpError } from '@tabhold/protocol/cdp/types';
import type { BrokerHost } from '../../browsers/broker-host.ts';

export type Sample = string;

const SAMPLE_BYTES = 1024;

/**
 * Runs on a file input. Chromium makes a `File` for any path: one that is not there is empty, cannot be read whole,
 * and was always modified just now. A folder cannot be read either, but has a date of its own.
 */
const SAMPLE_FILES = `function () {
  const now = Date.now();
  return Promise.all([...this.files].map(async (file) => {
    try {
      const bytes = await (file.size > 0 ? file.slice(0, ${SAMPLE_BYTES}) : file).arrayBuffer();
      return file.size + ' ' + btoa(String.fromCharCode(...new Uint8Array(bytes)));
    } catch ({ name }) {
      const exists = file.size > 0 || file.lastModified < now - 2;
      return exists && name === 'NotFoundError' ? 'folder ' + Math.floor(file.lastModified / 1000) : null;
    }
  }));
}`;

export function isFolder(sample: Sample | null): boolean {
  return sample?.startsWith('folder ') ?? false;
}

/** Looks through an input that is in no document and in a world of its own, so the page notices nothing. */
export async function sampleInBrowser(
  broker: Pick<BrokerHost, 'chain'>,
  cdp: CdpSession,
  files: string[],
): Promise<(Sample | null)[]> {
  const chain = broker.chain(cdp);
  const frameId = chain.call('Page.getFrameTree').get('frameTree', 'frame', 'id');
  const contextId = chain.call('Page.createIsolatedWorld', { frameId, worldName: 'tabhold' }).get('executionContextId');
  const expression = `Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'input'), { type: 'file', multiple: true })`;
  const objectId = chain.call('Runtime.evaluate', { expression, contextId }).get('result', 'objectId');
  const filled = chain.call('DOM.setFileInputFiles', { objectId, files });
  const sampling = { objectId, functionDeclaration: SAMPLE_FILES, awaitPromise: true, returnByValue: true };
  const sampled = chain.call('Runtime.callFunctionOn', sampling, cdp, { after: [filled] });
  chain.call('Runtime.releaseObject', { objectId }, cdp, { after: [sampled], always: true, optional: true });
  await chain.run();
  const { value } = (await sampled.result).result;
  if (!Array.isArray(value)) throw CdpError.saying('tabhold could not check that the browser has the files.');
  return value;
}

export async function sampleOnOurDisk(path: string): Promise<Sample | null> {
  try {
    const stats = isAbsolute(path) ? await stat(path) : null;
    if (stats?.isDirectory()) return `folder ${Math.floor(stats.mtimeMs / 1000)}`;
    // Opening a pipe would wait for its writer.
    if (!stats?.isFile()) return null;
    const file = await open(path);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(SAMPLE_BYTES)).finally(() => file.close());
    return `${stats.size} ${buffer.toString('base64', 0, bytesRead)}`;
  } catch {
    return null;
  }
}
