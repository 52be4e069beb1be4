import { EventQuery, StoredEvent } from '@tabhold/protocol/api/events';
import { ReleaseRequest, ReleaseResult, Status } from '@tabhold/protocol/api/status';
import type { Registry } from 'prom-client';
import type { Browsers } from '../browsers/browsers.ts';
import { streamJsonLines } from '../server/streaming.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Events } from '../store/events.ts';
import type { AddOperation } from './operations.ts';

interface StatusRouteParts {
  status(): Status;
  metrics(): Promise<Registry>;
  sessions: Sessions;
  events: Events;
  browsers: Pick<Browsers, 'release'>;
}

export function addStatusRoutes(add: AddOperation, parts: StatusRouteParts): void {
  const { status, metrics, sessions, events, browsers } = parts;
  add('getStatus', 'GET /v1/status', 'The daemon, its browsers and sessions', { answer: Status }, status);

  const retry =
    'Let go of the browsers that have no session: close a kept link, and try a failed release again or give it up';
  const release = { body: ReleaseRequest, answer: ReleaseResult };
  add('releaseBrowsers', 'POST /v1/browsers/release', retry, release, ({ body, caller }) =>
    browsers.release(body, caller),
  );

  const raw = { 'text/plain': { schema: { type: 'string' } } };
  add('getMetrics', 'GET /metrics', "Metrics in Prometheus's text format", { raw }, async ({ reply }) => {
    const registry = await metrics();
    return reply.type(registry.contentType).send(await registry.metrics());
  });

  const summary = 'Stored events, and with follow=true new ones: one JSON object a line';
  add('streamEvents', 'GET /v1/events', summary, { query: EventQuery, lines: StoredEvent }, ({ query, reply }) => {
    const matches = query.session === undefined ? (): boolean => true : concerning(sessions, events, query.session);
    const past = events.list(query.limit, matches);
    const lines = streamJsonLines(reply);
    past.forEach(lines.send);
    if (!query.follow) return lines.end();
    const send = (event: StoredEvent): void => void (matches(event) && lines.send(event));
    events.on('event', send);
    lines.signal.addEventListener('abort', () => events.off('event', send));
  });
}

/** A session's own events and those of its browser's link. They can be asked for after the session has ended. */
function concerning(sessions: Sessions, events: Events, idOrName: string): (event: StoredEvent) => boolean {
  const isAbout = (event: StoredEvent): boolean => event.sessionId === idOrName || event.name === idOrName;
  const [past] = sessions.lookUp(idOrName) ? [] : events.list(1, isAbout);
  const { id, browserId } = past ? { id: past.sessionId, browserId: past.browserId } : sessions.find(idOrName).record;
  return (event) => event.sessionId === id || (event.sessionId === null && event.browserId === browserId);
}
