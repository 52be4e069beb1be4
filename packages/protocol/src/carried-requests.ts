/** What the daemon, its script in a page, and an engine agree on about the requests to an exposed port. */

/** A `fetch` marks its request with a language of ours: CORS lets that header pass, and redirects keep it. */
export const MARK_HEADER = 'content-language';
const MARK = /^x-tabhold=([a-z-]+)\.([a-z-]+)\.([a-z-]+)$/;

/** What CDP does not tell of a `fetch`. A request that has it can also take its response as a stream. */
export interface FetchOptions {
  mode: string;
  credentials: string;
  cache: string;
}

export function writeMark({ mode, credentials, cache }: FetchOptions): string {
  return `x-tabhold=${mode}.${credentials}.${cache}`;
}

export function readMark(language: string): FetchOptions | undefined {
  const [, mode, credentials, cache] = MARK.exec(language) ?? [];
  return mode && credentials && cache ? { mode, credentials, cache } : undefined;
}

/** In a response whose body is left out, the ticket for reading it. A page that CORS keeps out never sees it. */
export const TICKET_HEADER = 'x-tabhold-stream';

/** What the daemon adds to the head of a stream, and the page takes off again. */
export function streamHeaders(ticket: string): [name: string, value: string][] {
  return [
    [TICKET_HEADER, ticket],
    ['access-control-expose-headers', TICKET_HEADER],
    // Chromium then leaves the body unread, and tells clients of its end only when the page reads or cancels it.
    ['cache-control', 'no-store'],
  ];
}

/** By this command an engine in the browser, whose `Network.getResponseBody` bypasses the daemon, asks for a stream's. */
export const GET_STREAMED_BODY = 'Tabhold.getStreamedBody';

/** Begins the `requestId` of a `Fetch.authRequired` that comes from the daemon, and so has to be answered there. */
export const OWN_CHALLENGE = 'tabhold-challenge-';
