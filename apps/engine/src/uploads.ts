// Playwright stores what a client uploads in the engine's folder, and names it to the browser by path. The daemon's rule
// for a path takes several round trips, so the engine fills the input itself if it has been sent the bytes.

import type { CdpMessage, CdpTransport } from '@tabhold/playwright/internals';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import type { Method, Params } from '@tabhold/protocol/cdp/types';
import { Chain, type ChainSender } from '@tabhold/protocol/chain/chain';
import { ChainRun } from '@tabhold/protocol/chain/run';
import type { UploadedFile } from '@tabhold/protocol/engine/tasks';
import { carryFiles, type FileLabel } from '@tabhold/protocol/uploads/carry-files';
import mime from 'mime';
import path from 'path-browserify';
import { callCdp } from './cdp.ts';
import { aroundUploads, type ServerPage } from './internals.ts';
import { chunksOf } from './node/fs.ts';
import { core } from './playwright.ts';
import { uploadsByPath } from './tasks.ts';

type Upload = Params<'DOM.setFileInputFiles'>;

/** Wraps a transport, and answers Playwright's small uploads itself. */
export function carryUploads(inner: CdpTransport): CdpTransport {
  const outer: CdpTransport = {
    send(message): void {
      const paths = message.method === 'DOM.setFileInputFiles' && (message.params as Upload | undefined)?.files;
      if (Array.isArray(paths) && paths.length > 0 && paths.every(isHere)) void upload(message);
      else inner.send(message);
    },
    close: () => inner.close(),
  };
  inner.onmessage = (message) => outer.onmessage?.(message);
  inner.onclose = (reason) => outer.onclose?.(reason);

  async function upload(command: CdpMessage): Promise<void> {
    const { id, sessionId } = command;
    const { files: paths, ...input } = command.params as Upload;
    const listings = paths.map(uploadsAt);
    try {
      const labels = paths.flatMap((chosen, at) => listings[at]?.map((file) => labelOf(file, chosen)) ?? []);
      const chain = new Chain(runHere, { sessionId });
      await carryFiles(
        chain,
        (method, params) => callCdp(method, params, sessionId),
        input,
        labels,
        chunksOf(listings.flat()),
      );
      outer.onmessage?.({ id, sessionId, result: {} });
    } catch (error) {
      const message = `tabhold did not upload the files: ${(error as Error).message}`;
      outer.onmessage?.({ id, sessionId, error: { code: CdpErrorCode.failed, message } });
    }
  }

  return outer;
}

/**
 * On Playwright's own server an upload's bytes travel before its timeout starts. Here they travel once the input is found,
 * so the timeout ends there, and the daemon watches for a tab that hangs.
 */
export function adaptUploads(page: ServerPage): void {
  aroundUploads(page, async (paths, stopTimeout, upload) => {
    if (!paths.every(isHere)) stopTimeout();
    await upload().catch((error: Error) => {
      const refusal = /tabhold did not .*/s.exec(error.message)?.[0];
      // Playwright would try again after any other kind, until a timeout that names no cause.
      throw refusal ? new core.iso.InvalidSelectorError(refusal) : error;
    });
  });
}

const runHere: ChainSender = (entries) => {
  const steps = entries.map(({ step }, id) => ({ ...step, id }));
  const run: ChainRun = new ChainRun(steps, {
    send: ({ id, method, params, sessionId }) =>
      callCdp(method as Method, params as never, sessionId).then(
        (result) => run.answered(id, { result }),
        ({ code, message }) => run.answered(id, { error: { code, message } }),
      ),
    ended: ({ id }, outcome) => entries[id]?.next(outcome),
  });
  run.start();
};

function isHere(chosen: string): boolean {
  const files = uploadsAt(chosen);
  return files.length > 0 && files.every(({ chunks }) => chunks);
}

/** The uploaded file at this path, or those in this folder. */
function uploadsAt(chosen: string): UploadedFile[] {
  const file = uploadsByPath.get(chosen);
  return file ? [file] : [...uploadsByPath.values()].filter((each) => each.path.startsWith(`${chosen}/`));
}

function labelOf(file: UploadedFile, chosen: string): FileLabel {
  return {
    relativePath: path.relative(path.dirname(chosen), file.path),
    size: file.size,
    type: mime.getType(file.path) ?? '',
    lastModified: file.modifiedAt,
  };
}
