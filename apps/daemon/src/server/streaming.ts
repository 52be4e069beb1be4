import type { FastifyReply } from 'fastify';

export const JSON_LINES = 'application/x-ndjson';
/** A reader that falls this far behind is dropped rather than buffered for. */
const MAX_BACKLOG_BYTES = 32 * 2 ** 20;

/** Aborts when the caller goes away before it has its answer. */
export function abortOnDisconnect(reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const onClose = (): void => {
    if (!reply.raw.writableFinished) controller.abort();
  };
  if (reply.raw.destroyed) onClose();
  else reply.raw.once('close', onClose);
  return controller.signal;
}

export interface JsonLines {
  /** Harmless once the stream is over. */
  send(value: unknown): void;
  end(): void;
  /** Aborts when the stream is over, whichever side ended it: the moment to unsubscribe. */
  signal: AbortSignal;
}

/** Takes over the reply and answers 200 at once, with one JSON value a line. Throw any refusal before calling this. */
export function streamJsonLines(reply: FastifyReply): JsonLines {
  const response = reply.hijack().raw;
  const over = new AbortController();
  // Deferred, so that a listener which the route adds next still hears it.
  if (response.destroyed) setImmediate(() => over.abort());
  response.once('close', () => over.abort());
  response.writeHead(200, { 'content-type': JSON_LINES }).flushHeaders();
  return {
    signal: over.signal,
    send(value): void {
      if (response.writableEnded || response.destroyed) return;
      if (response.writableLength > MAX_BACKLOG_BYTES) response.destroy();
      else response.write(`${JSON.stringify(value)}\n`);
    },
    end: () => void response.end(),
  };
}
