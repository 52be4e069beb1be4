// In the browser, an engine's navigations bypass the daemon, which knows when a refused one has to do with `--expose`.

import type { CdpTransport } from '@tabhold/playwright/internals';
import type { Params } from '@tabhold/protocol/cdp/types';
import { EXPLAIN_REFUSAL, REFUSED } from '@tabhold/protocol/exposure';
import { callCdp } from './cdp.ts';

/** Wraps a transport, and has the daemon word the error of a refused navigation to localhost. */
export function explainRefusals(inner: CdpTransport): CdpTransport {
  const urlsById = new Map<number | undefined, string>();
  const outer: CdpTransport = {
    send(message): void {
      const url = message.method === 'Page.navigate' && (message.params as Params<'Page.navigate'> | undefined)?.url;
      // Any URL may redirect to localhost.
      if (url) urlsById.set(message.id, url);
      inner.send(message);
    },
    close: () => inner.close(),
  };
  inner.onclose = (reason) => outer.onclose?.(reason);
  inner.onmessage = (message) => {
    const { id, sessionId } = message;
    const result = message.result as { errorText?: string; frameId: string } | undefined;
    const url = urlsById.get(id);
    if (!urlsById.delete(id) || result?.errorText !== REFUSED) return outer.onmessage?.(message);
    void callCdp(EXPLAIN_REFUSAL as 'Page.navigate', { url, frameId: result.frameId } as never, sessionId)
      .catch(() => ({}))
      .then((explained) => outer.onmessage?.({ ...message, result: { ...result, ...explained } }));
  };
  return outer;
}
