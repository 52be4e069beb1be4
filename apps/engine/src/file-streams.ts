// A client reads downloads, traces and videos, and writes uploads, through streams of Playwright's protocol. The files
// are on the daemon's disk, so each stream is handed to the daemon, and its bytes do not come here and go back.

import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';
import { addresseeOf } from './internals.ts';
import type { FileStream } from './node/fs.ts';
import { tell, uploadsByPath } from './tasks.ts';
import { adaptUploads } from './uploads.ts';

interface StreamObject {
  stream?: FileStream & NodeJS.ReadableStream;
  streamOrDirectory?: FileStream | string;
  lastModifiedMs?: number;
}

/** Wraps the way to the client. A reply that gives it a stream is left to the daemon, which knows if the file is there. */
export function handOverStreams(
  connection: DispatcherConnection,
  send: (message: Message) => void,
): (message: Message) => void {
  const objectOf = (guid: string): StreamObject => connection._dispatcherByGuid.get(guid)?._object ?? {};

  function accept(guid: string): void {
    const { streamOrDirectory: stream, lastModifiedMs } = objectOf(guid);
    if (typeof stream !== 'object') return;
    // Only the latest upload's bytes stay in memory. An earlier one that still needs its own gets them from the daemon.
    for (const file of uploadsByPath.values()) file.chunks = undefined;
    tell('acceptStream', { guid, path: stream.path, modifiedAt: lastModifiedMs });
    forgetAtEnd(guid, stream);
  }

  return (message) => {
    const { id: callId = '', method, params, result } = message;
    if (method === '__create__' && params?.type === 'WritableStream') accept(params.guid as string);
    const page = method === '__create__' && params?.type === 'Page' && addresseeOf(connection, params.guid).page;
    if (page) adaptUploads(page);
    const guid = (result?.stream as { guid?: string } | undefined)?.guid;
    const stream = guid && objectOf(guid).stream;
    if (!guid || !stream) return send(message);
    tell('serveStream', { guid, path: stream.path, callId });
    forgetAtEnd(guid, stream);
    // It is empty, so Playwright takes the file as saved. The daemon has it open before any later task removes it.
    stream.resume();
  };
}

/** The daemon hears of it before the client does, and so never gives the client a stream that has gone. */
function forgetAtEnd(guid: string, stream: FileStream): void {
  stream._destroy = (error: Error | null, done: (error: Error | null) => void): void => {
    uploadsByPath.delete(stream.path);
    tell('forgetStream', { guid });
    done(error);
  };
}
