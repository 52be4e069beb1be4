// A client reads downloads, traces and videos, and writes uploads, through streams of Playwright's protocol. The files
// are on the daemon's disk, so each stream is handed to the daemon, and its bytes do not come here and go back.

import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';
import type { FileStream } from './node/fs.ts';
import { ask, tell } from './tasks.ts';

interface StreamObject {
  stream?: FileStream;
  streamOrDirectory?: FileStream | string;
  lastModifiedMs?: number;
}

/** Wraps the way to the client. A reply that gives it a stream goes on once the daemon is ready to answer for that. */
export function handOverStreams(
  connection: DispatcherConnection,
  send: (message: Message) => void,
): (message: Message) => void {
  const objectOf = (guid: string): StreamObject => connection._dispatcherByGuid.get(guid)?._object ?? {};
  const forgetAtClose = (guid: string, stream: FileStream): unknown =>
    stream.once('close', () => tell('forgetStream', { guid }));

  function accept(guid: string): void {
    const { streamOrDirectory: stream, lastModifiedMs } = objectOf(guid);
    if (typeof stream !== 'object') return;
    tell('acceptStream', { guid, path: stream.path, modifiedAt: lastModifiedMs });
    forgetAtClose(guid, stream);
  }

  /** To Playwright a file that cannot be read is an empty one, so here the call that asked for it fails. */
  async function serve(reply: Message, guid: string, stream: FileStream): Promise<void> {
    forgetAtClose(guid, stream);
    try {
      await ask('serveStream', { guid, path: stream.path });
      if (stream.destroyed) throw new Error('its page or context was closed');
      send(reply);
    } catch (error) {
      stream.destroy();
      const message = `tabhold cannot give the file: ${(error as Error).message}`;
      send({ id: reply.id, error: { error: { name: 'Error', message } } });
    }
  }

  return (message) => {
    const { method, params, result } = message;
    if (method === '__create__' && params?.type === 'WritableStream') accept(params.guid as string);
    const guid = (result?.stream as { guid?: string } | undefined)?.guid;
    const stream = guid && objectOf(guid).stream;
    if (guid && stream) void serve(message, guid, stream);
    else send(message);
  };
}
