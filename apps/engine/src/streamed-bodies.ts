// The body of a response that an exposed port streamed went past the browser's network stack. The daemon has a copy.

import type { CdpTransport } from '@tabhold/playwright/internals';
import { GET_STREAMED_BODY, TICKET_HEADER } from '@tabhold/protocol/carried-requests';
import type { EventParams, Params } from '@tabhold/protocol/cdp/types';

export function readStreamedBodies(inner: CdpTransport): CdpTransport {
  const requestIds = new Set<string>();
  const outer: CdpTransport = {
    close: () => inner.close(),
    send(message): void {
      const params = message.params as Params<'Network.getResponseBody'>;
      const isStreamed = message.method === 'Network.getResponseBody' && requestIds.has(params?.requestId);
      inner.send(isStreamed ? { ...message, method: GET_STREAMED_BODY } : message);
    },
  };
  inner.onmessage = (message) => {
    if (message.method === 'Network.responseReceived') {
      const { requestId, response } = message.params as EventParams<'Network.responseReceived'>;
      if (TICKET_HEADER in response.headers) requestIds.add(requestId);
    }
    outer.onmessage?.(message);
  };
  inner.onclose = (reason) => outer.onclose?.(reason);
  return outer;
}
