// What Playwright's server half has under way, read from its insides.

import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';
import type { ServerPage } from '../internals.ts';

interface ServerFrame {
  _inflightRequests: Set<{ resourceType(): string }>;
}

interface CallsUnderWay {
  _activeProgressControllers: Map<Message['id'], { controller?: { metadata: { log: string[] } } }>;
}

/** A page is whole without the end of these. */
const STREAMS = /^(eventsource|websocket|media|ping|beacon)$/;

/** What the page's frames have asked for and not yet had. */
export function requestsOf(page: ServerPage): object[] {
  const frames = (page.isClosed() ? [] : page.frames()) as unknown as ServerFrame[];
  return frames.flatMap((frame) => [...frame._inflightRequests]).filter((one) => !STREAMS.test(one.resourceType()));
}

/** The log so far of a call that has not been answered. */
export function logOf(connection: DispatcherConnection, id: Message['id']): string[] | undefined {
  return (connection as unknown as CallsUnderWay)._activeProgressControllers.get(id)?.controller?.metadata.log;
}
