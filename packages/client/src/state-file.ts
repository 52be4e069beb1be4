// The files of `session save` and `--state`. They are on the caller's disk, wherever the daemon runs.

import { randomBytes } from 'node:crypto';
import { createReadStream, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { SavedState } from '@tabhold/protocol/api/logins';
import { TabholdError } from '@tabhold/protocol/errors';
import { entriesOf, MAX_STATE_BYTES, type StateEntries } from '@tabhold/protocol/state-file';
import { encodingOf } from '@tabhold/protocol/text-encoding';
import { fileError } from './file-error.ts';
import { absolutePath } from './paths.ts';

export async function readStateFile(file: string): Promise<StateEntries> {
  const bytes = await buffer(createReadStream(absolutePath(file), { end: MAX_STATE_BYTES })).catch((error) => {
    throw fileError('read', file, error);
  });
  if (bytes.length > MAX_STATE_BYTES) {
    throw new TabholdError('too_large', `${file} is over ${MAX_STATE_BYTES / 2 ** 20} MiB. Nothing was changed.`, {
      fix: 'Save only the sites that you need, as with `tabhold session save --domain`.',
    });
  }
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new TabholdError('usage', `${file} is not ${encoding.toUpperCase()} text. Nothing was changed.`, {
      fix: 'Export the cookies as JSON or as a cookies.txt, in UTF-8.',
    });
  }
  return entriesOf(text, file);
}

/** Only its owner may read it, and a reader sees the old content or the new, never half. */
export function writeStateFile(path: string, state: SavedState): void {
  const indented = `${JSON.stringify(state, null, 2)}\n`;
  const text = Buffer.byteLength(indented) > MAX_STATE_BYTES ? JSON.stringify(state) : indented;
  let draft: string | undefined;
  try {
    // Renaming would replace a link or a device, and not what it leads to.
    if (existsSync(path) && !statSync(path).isFile()) return writeFileSync(path, text);
    const target = existsSync(path) ? realpathSync(path) : path;
    draft = `${target}.${randomBytes(4).toString('hex')}.new`;
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx', flush: true });
    renameSync(draft, target);
  } catch (error) {
    if (draft && existsSync(draft)) rmSync(draft);
    throw fileError('write', path, error);
  }
}
