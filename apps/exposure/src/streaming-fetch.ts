import { FINISHED, TAKES_STREAM, TICKET_HEADER } from '@tabhold/protocol/exposure';
import { fromBase64 } from './base64.ts';
import { checkBody } from './body-limit.ts';
import type { Connections, Post } from './connections.ts';

/**
 * The request is the browser's own, so cookies, CORS and redirects work as ever. If the response turns out to be a
 * stream, the daemon answers with its head and a ticket, and the body follows as a connection.
 */
export function streamingFetch(native: typeof fetch, connections: Connections): typeof fetch {
  const carried = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
    const request = new Request(input, init);
    checkBody(init?.body);
    // Only reading tells the size of a `Request`. One that may outlive its page cannot wait, and is small.
    if (!init?.body && request.body && !request.keepalive) checkBody(await request.clone().blob());
    request.headers.append(TAKES_STREAM.header, TAKES_STREAM.value);
    const head = await native(request);
    const ticket = head.headers.get(TICKET_HEADER);
    if (ticket === null) return head;
    const headers = new Headers(head.headers);
    headers.delete(TICKET_HEADER);
    const { status, statusText, url, redirected, type } = head;
    const response = new Response(bodyOf(ticket, request.signal, connections), { status, statusText, headers });
    const origin = { url: { value: url }, redirected: { value: redirected }, type: { value: type } };
    return Object.defineProperties(response, origin);
  };
  return new Proxy(native, {
    apply(_, self, args: Parameters<typeof fetch>): Promise<Response> {
      const [input] = args;
      const url = connections.exposedUrl(input instanceof Request ? input.url : input);
      return url ? carried(...args) : Reflect.apply(native, self, args);
    },
  });
}

function bodyOf(ticket: string, signal: AbortSignal, connections: Connections): ReadableStream<Uint8Array> {
  let post: Post;
  let wanted = true;
  const cancel = (): void => {
    if (wanted) post({ type: 'close' });
    wanted = false;
  };
  const start = (body: ReadableByteStreamController): void => {
    post = connections.open({ type: 'read', ticket }, (message) => {
      if (!wanted) return;
      if (message.type === 'data') body.enqueue(fromBase64(message.data));
      if (message.type !== 'closed') return;
      wanted = false;
      if (message.code === FINISHED) body.close();
      else body.error(new TypeError('network error'));
    });
    const abort = (): void => {
      if (wanted) body.error(signal.reason);
      cancel();
    };
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
  };
  return new ReadableStream({ type: 'bytes', start, cancel });
}
