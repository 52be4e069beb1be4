import type { FileHandle } from 'node:fs/promises';
import { CHUNK_BYTES } from '@tabhold/protocol/engine/limits';
import type { UploadedFile } from '@tabhold/protocol/engine/tasks';
import { z } from 'zod';
import { type Answer, type CallHead, errorReply, resultReply } from '../client-calls.ts';
import { type EngineFolder, readBase64 } from './engine-folder.ts';

const MAX_READ_BYTES = 2 ** 20;
const MAX_OPEN_FILES = 256;
/** Playwright itself keeps no more. */
const MAX_UPLOADING_FILES = 10_000;
/** This much of an upload goes to the engine unasked, which saves a round trip. */
const MAX_TOLD_BYTES = 4 * 2 ** 20;

const Read = z.object({ params: z.object({ size: z.int().positive().default(MAX_READ_BYTES) }).prefault({}) });
const Write = z.object({ params: z.object({ binary: z.string() }) });

/** Those to whom the daemon has something to say unasked. Each takes JSON. */
export interface Listeners {
  engine(notice: string): void;
  client(message: string): void;
  /** As a command of the engine's. */
  broker(command: string): void;
}

/**
 * Answers a client's calls to the streams of Playwright's protocol. Their files are on this disk, so a download or an
 * upload crosses the link once, and not also to the engine and back.
 */
export class FileStreams {
  readonly #folder: EngineFolder;
  readonly #filesByGuid = new Map<string, Promise<FileHandle>>();
  readonly #uploadsByGuid = new Map<string, UploadedFile>();
  #toldBytes = 0;

  constructor(
    folder: EngineFolder,
    private readonly tell: (whom: keyof Listeners, text: string) => void,
  ) {
    this.#folder = folder;
  }

  /** To Playwright a file that cannot be read is an empty one, so here the call that asked for it fails. */
  async serve(guid: string, path: string, callId: number | string): Promise<void> {
    const call = { id: JSON.stringify(callId) };
    void this.forget(guid);
    try {
      if (this.#filesByGuid.size >= MAX_OPEN_FILES) throw new Error(`${MAX_OPEN_FILES} files are already being read.`);
      const file = this.#folder.open(path);
      this.#filesByGuid.set(guid, file);
      await file;
      if (!this.#filesByGuid.has(guid)) throw new Error('its page or context was closed');
      this.tell('client', resultReply(call, { result: { stream: { guid } } }));
    } catch (error) {
      void this.forget(guid);
      this.tell('client', errorReply(call, `tabhold cannot give the file: ${(error as Error).message}`));
      throw error;
    }
  }

  accept(guid: string, path: string, modifiedAt = Date.now()): Promise<void> {
    if (this.#uploadsByGuid.size >= MAX_UPLOADING_FILES) throw new Error('Too many files are being uploaded.');
    this.#uploadsByGuid.set(guid, { path, size: 0, modifiedAt: Math.round(modifiedAt) });
    this.#toldBytes = 0;
    return this.#folder.write(path, Buffer.alloc(0), false);
  }

  async forget(guid: string): Promise<void> {
    const file = this.#filesByGuid.get(guid);
    this.#filesByGuid.delete(guid);
    this.#uploadsByGuid.delete(guid);
    await file?.then((handle) => handle.close()).catch(() => {});
  }

  answer({ guid, method }: CallHead, data: Buffer): Promise<Answer> | undefined {
    const file = this.#filesByGuid.get(guid);
    const upload = this.#uploadsByGuid.get(guid);
    if (file && method === 'read') return this.#read(guid, file, data);
    if (upload && method === 'write') return this.#write(upload, data);
    if (upload && method === 'close') return this.#finish(guid, upload);
    return undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#filesByGuid.keys()].map((guid) => this.forget(guid)));
  }

  async #read(guid: string, file: Promise<FileHandle>, data: Buffer): Promise<Answer> {
    const bytes = Math.min(Read.parse(JSON.parse(data.toString())).params.size, MAX_READ_BYTES);
    const binary = await this.#folder.inTurn(async () => readBase64(await file, bytes));
    // Not every client closes a stream that it has read to the end.
    if (!binary) void this.forget(guid);
    return { result: { binary } };
  }

  async #write(upload: UploadedFile, data: Buffer): Promise<Answer> {
    const bytes = Buffer.from(Write.parse(JSON.parse(data.toString())).params.binary, 'base64');
    await this.#folder.write(upload.path, bytes, true);
    upload.size += bytes.length;
    return {};
  }

  async #finish(guid: string, upload: UploadedFile): Promise<Answer> {
    const { path, size, modifiedAt } = upload;
    this.#uploadsByGuid.delete(guid);
    await this.#folder.date(path, modifiedAt);
    if (this.#toldBytes + size <= MAX_TOLD_BYTES) {
      this.#toldBytes += size;
      upload.chunks = [];
      for (let at = 0; at < size; at += CHUNK_BYTES) upload.chunks.push(await this.#folder.read(path, at));
    }
    this.tell('engine', JSON.stringify(upload));
    return {};
  }
}
