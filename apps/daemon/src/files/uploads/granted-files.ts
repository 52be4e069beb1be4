/** The files of the daemon's disk that a session's uploads may read: those under its `--upload-dir` folders, and an engine's own. */

import { constants, type Stats } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, sep } from 'node:path';
import { CHUNK_BYTES } from '@tabhold/protocol/engine/limits';
import type { FileChunk, FileLabel } from '@tabhold/protocol/uploads/carry-files';
import mime from 'mime';

/** Files and folders in one upload. */
const MAX_ENTRIES = 10_000;

export interface Grant {
  /** With their links resolved. */
  folders: string[];
  /** It holds the token, so it is left out even if a folder covers it. */
  stateFolder: string;
  /** If the client is an engine: its own, where its client's uploads are. That is under the state folder. */
  engineFolder?: string;
}

export interface GrantedFile {
  path: string;
  stats: Stats;
  label: FileLabel;
}

/** The path with its links resolved, if the grant covers that. */
export async function grantedPath(grant: Grant, path: string): Promise<string | undefined> {
  const { folders, stateFolder, engineFolder } = grant;
  const real = isAbsolute(path) && (await realpath(path).catch(() => undefined));
  if (!real) return undefined;
  if (engineFolder && isUnder(await realpath(engineFolder), real)) return real;
  if (isUnder(await realpath(stateFolder), real)) return undefined;
  return folders.some((folder) => isUnder(folder, real)) ? real : undefined;
}

/** The files at these paths and in these folders. Throws if the grant does not cover all, or they are too many. */
export async function listGranted(grant: Grant, paths: string[]): Promise<GrantedFile[]> {
  const files: GrantedFile[] = [];
  let entries = 0;
  const add = async (named: string, relativePath: string, parents: string[]): Promise<void> => {
    const path = await grantedPath(grant, named);
    if (!path) throw new Error(`${named} does not lead to a file under the session's --upload-dir`);
    if (++entries > MAX_ENTRIES) throw new Error(`there are more than ${MAX_ENTRIES}`);
    const stats = await stat(path);
    if (stats.isDirectory()) {
      // A link may lead back to a folder above it.
      const names = parents.includes(path) ? [] : (await readdir(path)).sort();
      for (const name of names) await add(join(named, name), `${relativePath}/${name}`, [...parents, path]);
      return;
    }
    if (!stats.isFile()) throw new Error(`${named} is not a regular file`);
    const { size, mtimeMs } = stats;
    const label = { relativePath, size, type: mime.getType(named) ?? '', lastModified: Math.floor(mtimeMs) };
    files.push({ path, stats, label });
  };
  for (const path of paths) await add(path, basename(path), []);
  return files;
}

export async function* chunksOf(files: GrantedFile[]): AsyncGenerator<FileChunk> {
  for (const [index, { path, stats }] of files.entries()) {
    // Opening a pipe that has taken the file's place would wait for its writer.
    const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const now = await file.stat();
      if (now.dev !== stats.dev || now.ino !== stats.ino) throw new Error(`${path} was replaced meanwhile`);
      if (stats.size === 0) continue;
      const pieces = file.createReadStream({ end: stats.size - 1, highWaterMark: CHUNK_BYTES, autoClose: false });
      for await (const piece of pieces) yield { index, data: piece.toString('base64') };
    } finally {
      await file.close();
    }
  }
}

function isUnder(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
