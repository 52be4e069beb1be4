import { MARK_HEADER, streamHeaders, TICKET_HEADER, writeMark } from '@tabhold/protocol/carried-requests';
import { FINISHED } from '@tabhold/protocol/exposure';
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
    request.headers.append(MARK_HEADER, writeMark(request));
    const head = await native(request);
    const ticket = head.headers.get(TICKET_HEADER);
    if (ticket === null) return head;
    const headers = new Headers(head.headers);
    for (const [name, added] of streamHeaders(ticket)) {
      const own = headers.get(name)?.slice(0, -`, ${added}`.length);
      if (own) headers.set(name, own);
      else headers.delete(name);
    }
    const { status, statusText } = head;
    return from(head, new Response(bodyOf(head, ticket, request.signal, connections), { status, statusText, headers }));
  };
  return new Proxy(native, {
    apply(_, self, args: Parameters<typeof fetch>): Promise<Response> {
      const [input] = args;
      const url = connections.exposedUrl(input instanceof Request ? input.url : input);
      return url ? carried(...args) : Reflect.apply(native, self, args);
    },
  });
}

/** Has a response that a script made, and its clones, say that they came from where `head` did. */
function from(head: Response, response: Response): Response {
  const { url, redirected, type } = head;
  const clone = (): Response => from(head, Response.prototype.clone.call(response));
  const own = Object.entries({ url, redirected, type, clone });
  for (const [name, value] of own) Object.defineProperty(response, name, { value, writable: true, configurable: true });
  return response;
}

/** The body of `head` stands in for the stream. It is read or cancelled at the end, which is how clients hear of that. */
function bodyOf(
  head: Response,
  ticket: string,
  signal: AbortSignal,
  connections: Connections,
): ReadableStream<Uint8Array> {
  let post: Post;
  let wanted = true;
  const cancel = (): void => {
    if (wanted) post({ type: 'close' });
    head.body?.cancel().catch(() => {});
    wanted = false;
  };
  const start = (body: ReadableByteStreamController): void => {
    post = connections.open({ type: 'read', ticket }, (message) => {
      if (!wanted) return;
      if (message.type === 'data') body.enqueue(fromBase64(message.data));
      if (message.type !== 'closed') return;
      wanted = false;
      if (message.code === FINISHED) {
        head.arrayBuffer().catch(() => {});
        body.close();
      } else {
        body.error(new TypeError('network error'));
        cancel();
      }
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
