// The parts of `fs` that Playwright's server half uses, done on the daemon's disk.

import { CHUNK_BYTES, CHUNKS_AHEAD } from '@tabhold/protocol/engine/limits';
import type { TaskParams, UploadedFile } from '@tabhold/protocol/engine/tasks';
import type { FileChunk } from '@tabhold/protocol/uploads/carry-files';
import EventEmitter from 'events/';
import { pMapIterable } from 'p-map';
import { Readable, Writable } from 'readable-stream';
import { ask, askAhead, tell, uploadsByPath } from '../tasks.ts';
import { partly } from './absent.ts';
import { readFileSync } from './webp.ts';

/** Playwright's own limit for files that it holds in memory. */
const MAX_READ_BYTES = 50 * 2 ** 20;

/** Playwright writes a trace one small file at a time, and would fall ever further behind if each took a round trip. */
async function write(path: string, content: string | Buffer, append: boolean): Promise<void> {
  if (typeof content === 'string' && content.length <= CHUNK_BYTES) {
    return askAhead('write', { path, data: content, encoding: 'utf8', append });
  }
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  for (let at = 0; at === 0 || at < bytes.length; at += CHUNK_BYTES) {
    const data = bytes.toString('base64', at, at + CHUNK_BYTES);
    await askAhead('write', { path, data, encoding: 'base64', append: append || at > 0 });
  }
}

/** The files' content in base64, in order, with the next pieces already on their way. */
export function chunksOf(files: UploadedFile[]): AsyncIterable<FileChunk> {
  const reads = files.flatMap(({ path, size, chunks }, index) =>
    Array.from({ length: Math.ceil(size / CHUNK_BYTES) }, (_, at) => async () => ({
      index,
      data: chunks?.[at] ?? (await ask('read', { path, position: at * CHUNK_BYTES })),
    })),
  );
  return pMapIterable(reads, (read) => read(), { concurrency: CHUNKS_AHEAD });
}

/** Playwright reads no other files than uploads. */
function fileAt(path: string): UploadedFile {
  const file = uploadsByPath.get(path);
  if (!file) throw new Error(`${path} is not a file.`);
  return file;
}

const promises = {
  // It is asked only before an upload, which fails by itself if a file is missing.
  access: async (): Promise<void> => {},
  appendFile: (path: string, content: string | Buffer) => write(path, content, true),
  writeFile: (path: string, content: string | Buffer) => write(path, content, false),
  mkdir: (path: string) => askAhead('mkdir', { path }),
  copyFile: (from: string, to: string) => ask('copy', { from, to }),
  rm: async (path: string) => tell('remove', { path }),
  unlink: async (path: string) => tell('remove', { path }),

  async open(path: string): Promise<object> {
    await write(path, '', false);
    return { write: (content: Buffer) => write(path, content, true), close: async () => {} };
  },

  async stat(path: string): Promise<object> {
    const { size, modifiedAt } = fileAt(path);
    return { size, mtimeMs: modifiedAt };
  },

  async readFile(path: string): Promise<Buffer> {
    const file = fileAt(path);
    if (file.size > MAX_READ_BYTES) throw new Error('The file is larger than 50 MiB.');
    const chunks: Buffer[] = [];
    for await (const { data } of chunksOf([file])) chunks.push(Buffer.from(data, 'base64'));
    return Buffer.concat(chunks);
  },
};

/** No byte passes through these streams: they only name a file, whose bytes the daemon moves. See file-streams.ts. */
export type FileStream = (Readable | Writable) & { path: string };

function createReadStream(path: string): FileStream {
  return Object.assign(Readable.from([], { objectMode: false, autoDestroy: false }), { path });
}

function createWriteStream(path: string): FileStream {
  return Object.assign(new Writable(), { path });
}

export const fs = partly('fs', {
  constants: {},
  createReadStream,
  createWriteStream,
  existsSync: () => false,
  promises: partly('fs.promises', promises),
  readFileSync,
});

/** `yazl`'s, as Playwright uses it. The files are on the daemon's disk, so they are zipped there. */
export class ZipFile extends EventEmitter {
  readonly #entries: TaskParams<'zip'>['entries'] = [];
  readonly outputStream = {
    pipe: (output: FileStream): FileStream => {
      ask('zip', { path: output.path, entries: this.#entries }).then(
        () => output.destroy(),
        (error) => output.destroy(error),
      );
      return output;
    },
  };

  addFile(path: string, name: string): void {
    this.#entries.push({ path, name });
  }

  end(): void {}
}
