import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { copyFile, type FileHandle, mkdir, open, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { posix, sep } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CHUNK_BYTES } from '@tabhold/protocol/engine/limits';
import type { TaskParams } from '@tabhold/protocol/engine/tasks';
import { ZipFile } from 'yazl';

const MAX_BYTES = 8 * 2 ** 30;
/** What a file or folder takes up, however small it is. */
const BLOCK_BYTES = 4096;
const MAX_SPOILED_FILES = 10_000;
const MAX_REMEMBERED_HARS = 1000;
/** The HAR itself, and bodies under their hashes. */
const HAR_ENTRY = /^(har\.har|[\da-f]{32,40}\.[\w+-]+)$/;

/**
 * The one folder of the daemon's disk that an engine can reach. Changes and reads take turns, in the order of asking.
 * Nothing here makes a link, so a path that is inside by its text is inside.
 */
export class EngineFolder {
  /** With forward slashes, as an engine writes every path. Windows takes that form too. */
  readonly path: string;
  readonly #maxBytes: number;
  readonly #separator: string;
  #turn: Promise<unknown> = Promise.resolve();
  /** Grows with each write, and is measured only when it would refuse one. */
  #estimatedBytes = 0;
  readonly #causesBySpoiledPath = new Map<string, string>();
  readonly #harDigests: string[] = [];
  #closed = false;

  constructor(path: string, maxBytes = MAX_BYTES, separator: string = sep) {
    this.#separator = separator;
    this.path = this.#plainForm(path);
    this.#maxBytes = maxBytes;
  }

  holds(path: string): boolean {
    return `${this.#plainForm(path)}/`.startsWith(`${this.path}/`);
  }

  /** Returns the path in its plain form, or throws. */
  inside(path: string): string {
    if (this.holds(path)) return this.#plainForm(path);
    throw new Error("tabhold lets an engine reach no file outside its own folder on the daemon's disk.");
  }

  /** From now on nobody gets this file, which has a hole in it, but hears the first cause. */
  spoil(path: string, cause: string): void {
    const causes = this.#causesBySpoiledPath;
    // Past the limit, the whole folder counts as spoiled.
    const key = causes.size < MAX_SPOILED_FILES ? path : this.path;
    if (!causes.has(key)) causes.set(key, cause);
  }

  /** Like `inside`, and also throws for a spoiled file. */
  whole(path: string): string {
    const plain = this.inside(path);
    const cause = this.#causesBySpoiledPath.get(path) ?? this.#causesBySpoiledPath.get(this.path);
    if (cause) throw new Error(cause);
    return plain;
  }

  /** Runs `work` after all that was asked for before. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#turn.then(() => {
      if (this.#closed) throw new Error('The engine has ended.');
      return work();
    });
    this.#turn = done.catch(() => {});
    return done;
  }

  mkdir(path: string): Promise<void> {
    return this.inTurn(async () => {
      await this.reserve(0);
      await mkdir(this.inside(path), { recursive: true });
    });
  }

  write(path: string, content: Buffer, append: boolean): Promise<void> {
    return this.inTurn(async () => {
      try {
        await this.reserve(content.length);
        await writeFile(this.inside(path), content, { flag: append ? 'a' : 'w' });
        if (!append) this.#causesBySpoiledPath.delete(path);
      } catch (error) {
        this.spoil(path, (error as Error).message);
        throw error;
      }
    });
  }

  copy(from: string, to: string): Promise<void> {
    return this.inTurn(async () => {
      await this.reserve((await stat(this.whole(from))).size);
      await copyFile(this.inside(from), this.inside(to));
    });
  }

  date(path: string, modifiedAt: number): Promise<void> {
    return this.inTurn(() => utimes(this.inside(path), new Date(modifiedAt), new Date(modifiedAt)));
  }

  remove(path: string): Promise<void> {
    return this.inTurn(() => rm(this.inside(path), { recursive: true, force: true }));
  }

  open(path: string): Promise<FileHandle> {
    return this.inTurn(() => open(this.whole(path)));
  }

  async read(path: string, position: number): Promise<string> {
    return this.inTurn(async () => {
      const file = await open(this.whole(path));
      return readBase64(file, CHUNK_BYTES, position).finally(() => file.close());
    });
  }

  zip(path: string, entries: TaskParams<'zip'>['entries']): Promise<void> {
    return this.inTurn(async () => {
      const target = this.inside(path);
      let bytes = 0;
      for (const entry of entries) bytes += (await stat(this.whole(entry.path))).size;
      await this.reserve(bytes);
      const zip = new ZipFile();
      const output = zip.outputStream as Readable;
      zip.on('error', (error) => output.destroy(error));
      for (const entry of entries) zip.addFile(this.inside(entry.path), entry.name);
      zip.end();
      const hash = createHash('sha256');
      const written = pipeline(output, createWriteStream(target));
      output.on('data', (bytes) => hash.update(bytes));
      await written;
      if (!entries.every(({ name }) => HAR_ENTRY.test(name))) return;
      if (this.#harDigests.push(hash.digest('hex')) > MAX_REMEMBERED_HARS) this.#harDigests.shift();
    });
  }

  /** Whether the file with this SHA-256 was zipped here, of nothing but what a HAR's archive holds. */
  zippedAsHar(digest: string): boolean {
    return this.#harDigests.includes(digest);
  }

  /** Throws if the folder has no room for this much more. */
  async reserve(bytes: number): Promise<void> {
    const fits = (): boolean => this.#estimatedBytes + bytes + BLOCK_BYTES <= this.#maxBytes;
    if (!fits()) this.#estimatedBytes = await bytesOf(this.path);
    if (!fits()) throw new Error(`tabhold keeps at most ${this.#maxBytes / 2 ** 30} GiB of files for one client.`);
    this.#estimatedBytes += bytes + BLOCK_BYTES;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#turn;
    await rm(this.path, { recursive: true, force: true, maxRetries: 3 });
  }

  #plainForm(path: string): string {
    return posix.normalize(path.replaceAll(this.#separator, '/'));
  }
}

/** With no position, reads on from the last time. */
export async function readBase64(file: FileHandle, bytes: number, position: number | null = null): Promise<string> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(bytes), 0, bytes, position);
  return buffer.toString('base64', 0, bytesRead);
}

/** What a file takes up, or a folder with all that is in it. */
async function bytesOf(path: string): Promise<number> {
  const stats = await stat(path);
  let bytes = stats.size + BLOCK_BYTES;
  for (const name of stats.isDirectory() ? await readdir(path) : []) bytes += await bytesOf(`${path}/${name}`);
  return bytes;
}
