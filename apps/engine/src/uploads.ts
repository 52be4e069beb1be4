// Playwright stores what a client uploads in the engine's folder, and names it to the browser by path. The browser may
// have another disk, so the engine brings the bytes to the page instead.

import type { CdpMessage, CdpTransport } from '@tabhold/playwright/internals';
import { carryFiles, type FileLabel } from '@tabhold/protocol/cdp/carry-files';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import type { Params } from '@tabhold/protocol/cdp/types';
import type { EngineStart } from '@tabhold/protocol/engine/messages';
import type { ListedFile } from '@tabhold/protocol/engine/tasks';
import mime from 'mime';
import path from 'path-browserify';
import { callCdp } from './cdp.ts';
import { chunksOf } from './node/fs.ts';
import { ask } from './tasks.ts';

/** Below this, Playwright over `connectOverCDP` also sends the bytes, which works for a sandboxed browser too. */
const ALWAYS_CARRIED_BYTES = 50 * 2 ** 20;

type Upload = Params<'DOM.setFileInputFiles'>;

/** Wraps a transport, and answers Playwright's uploads itself where the browser could not. */
export function carryUploads(inner: CdpTransport, start: EngineStart): CdpTransport {
  const isOurs = (file: unknown): boolean => typeof file === 'string' && file.startsWith(`${start.folder}/`);
  const outer: CdpTransport = {
    send(message): void {
      const files = message.method === 'DOM.setFileInputFiles' && (message.params as Upload | undefined)?.files;
      if (Array.isArray(files) && files.some(isOurs)) void upload(message);
      else inner.send(message);
    },
    close: () => inner.close(),
  };
  inner.onmessage = (message) => outer.onmessage?.(message);
  inner.onclose = (reason) => outer.onclose?.(reason);

  async function upload(command: CdpMessage): Promise<void> {
    const { id, sessionId } = command;
    const { files: paths, objectId } = command.params as Upload;
    try {
      const listings = await Promise.all(paths.map((chosen) => ask('list', { path: chosen })));
      const files = listings.flat();
      const bytes = files.reduce((sum, { size }) => sum + size, 0);
      const isFolder = files[0]?.path !== paths[0];
      if (start.sharesDisk && (isFolder || bytes >= ALWAYS_CARRIED_BYTES)) return inner.send(command);
      const labels = paths.flatMap((chosen, at) => listings[at]?.map((file) => labelOf(file, chosen)) ?? []);
      await carryFiles((method, params) => callCdp(method, params, sessionId), { objectId }, labels, chunksOf(files));
      outer.onmessage?.({ id, sessionId, result: {} });
    } catch (error) {
      const message = `tabhold did not upload the files: ${(error as Error).message}`;
      outer.onmessage?.({ id, sessionId, error: { code: CdpErrorCode.failed, message } });
    }
  }

  return outer;
}

function labelOf(file: ListedFile, chosen: string): FileLabel {
  return {
    relativePath: path.relative(path.dirname(chosen), file.path),
    size: file.size,
    type: mime.getType(file.path) ?? 'application/octet-stream',
    lastModified: file.modifiedAt,
  };
}
