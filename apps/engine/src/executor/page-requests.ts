import type { ServerPage } from '../internals.ts';

interface ServerRequest {
  resourceType(): string;
}

/** A page is whole without the end of these. */
const STREAMS = /^(eventsource|websocket|media|ping|beacon)$/;

/** What the page's frames have asked for and not yet had. */
export function requestsOf(page: ServerPage): object[] {
  const frames = (page.isClosed() ? [] : page.frames()) as unknown as { _inflightRequests: Set<ServerRequest> }[];
  return frames.flatMap((frame) => [...frame._inflightRequests]).filter((one) => !STREAMS.test(one.resourceType()));
}
