import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';

const MAX_KEPT_BYTES = 128 * 2 ** 20;
const MAX_KEPT_RESPONSES = 10_000;

interface RequestContext {
  /** Oldest first. */
  fetchResponses?: Map<string, Uint8Array>;
  _disposeResponse(fetchUid: string): void;
}

/**
 * Playwright keeps the body of every Node-side response until its context closes, and a session's context never does.
 * Before each further request, this lets the oldest go.
 */
export function limitKeptResponses(connection: DispatcherConnection, { method, guid = '' }: Message): void {
  if (method !== 'fetch') return;
  const context = connection._dispatcherByGuid.get(guid)?._object as RequestContext | undefined;
  const bodies = context?.fetchResponses;
  if (!bodies) return;
  let bytes = 0;
  for (const body of bodies.values()) bytes += body.length;
  for (const [fetchUid, body] of bodies) {
    if (bytes <= MAX_KEPT_BYTES && bodies.size < MAX_KEPT_RESPONSES) return;
    bytes -= body.length;
    context._disposeResponse(fetchUid);
  }
}
