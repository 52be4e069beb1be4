import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { DashboardLink } from '@tabhold/protocol/api/daemon';
import { MAX_PASTE_CHARS } from '@tabhold/protocol/dashboard/overview';
import { TabholdError } from '@tabhold/protocol/errors';
import type { FastifyRequest } from 'fastify';
import { type WebSocket, WebSocketServer } from 'ws';
import { z } from 'zod';
import type { Feed } from '../dashboard/feed.ts';
import { LiveView } from '../dashboard/live/live-view.ts';
import { RunFilter, type RunPages } from '../dashboard/run-pages.ts';
import { dashboardKeyOf } from '../facade/dashboard-url.ts';
import type { Settings } from '../host/settings.ts';
import { sameSecret } from '../server/guards.ts';
import type { ApiServer, App } from '../server/server.ts';
import { streamJsonLines } from '../server/streaming.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Timelines } from '../timeline/timelines.ts';
import { WatchedSocket } from '../websocket/watched-socket.ts';
import type { AddOperation } from './operations.ts';

const MAX_LIVE_VIEWS = 16;
const TIMELINE_ENTRIES = 200;
/** JSON may spell a pasted character in six bytes. */
const MAX_VIEWER_MESSAGE_BYTES = 6 * MAX_PASTE_CHARS + 1024;
const TOKEN_FREE = { config: { tokenFree: true } };

const FILES = [
  ['', 'index.html', 'text/html; charset=utf-8'],
  ['app.js', 'app.js', 'text/javascript; charset=utf-8'],
  ['app.css', 'app.css', 'text/css; charset=utf-8'],
  ['icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

/** The page shows titles and URLs from any site. Should markup ever get through, it can load, run and send nothing. */
const CONTENT_POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((kind) => `${kind} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

interface DashboardParts {
  token: string;
  settings: Settings;
  feed: Feed;
  sessions: Sessions;
  runs: RunPages;
  timelines: Pick<Timelines, 'entries'>;
}

export function addDashboardRoutes(add: AddOperation, api: ApiServer, parts: DashboardParts): { stop(): void } {
  const { token, settings, feed, sessions, runs, timelines } = parts;
  const key = dashboardKeyOf(token);
  const checkKey = (given: string | undefined): void => {
    if (sameSecret(given?.trim() ?? '', key)) return;
    throw new TabholdError('unauthorized', 'The dashboard needs its key.', {
      fix: 'Open the address that `tabhold ui` prints.',
    });
  };

  const summary = "The dashboard's address, with its key";
  add('getDashboardUrl', 'GET /v1/dashboard', summary, { answer: DashboardLink }, ({ reply: { request } }) => ({
    url: `${request.protocol}://${request.host}/ui/#${key}`,
  }));
  serveFiles(api.app);

  const keyed = {
    ...TOKEN_FREE,
    onRequest: async ({ headers }: FastifyRequest): Promise<void> =>
      checkKey(headers.authorization?.replace(/^Bearer /, '')),
  };
  const taking = <Query extends z.ZodType>(querystring: Query): typeof keyed & { schema: { querystring: Query } } => ({
    ...keyed,
    schema: { querystring },
  });
  api.app.get('/ui/feed', keyed, (_, reply) => feed.add(streamJsonLines(reply)));
  api.app.get('/ui/runs', taking(RunFilter), async ({ query }) => runs.page(query));
  api.app.get('/ui/run', taking(z.object({ id: z.string() })), async ({ query }) => runs.details(query.id));
  api.app.get('/ui/timeline', taking(z.object({ session: z.string() })), async ({ query }) =>
    timelines.entries(query.session, { limit: TIMELINE_ENTRIES }),
  );
  api.app.get('/ui/asking', keyed, async () =>
    sessions.all().flatMap(({ person, label }) => (person.request ? label : [])),
  );
  api.app.post('/ui/done', taking(z.object({ session: z.string(), request: z.string() })), async ({ query }) => {
    sessions.find(query.session).person.finishRequest(query.request);
    return {};
  });

  const viewers = new WebSocketServer({ noServer: true, maxPayload: MAX_VIEWER_MESSAGE_BYTES });
  api.upgrade('/ui/live', (request, socket, head) => {
    checkKey(request.headers['sec-websocket-protocol']?.split(',')[1]);
    const query = new URLSearchParams(request.url?.split('?')[1]);
    viewers.handleUpgrade(request, socket, head, (viewer) => {
      endWhenSilent(viewer, socket as Socket, settings);
      const view = new LiveView(sessions, viewer);
      if (viewers.clients.size <= MAX_LIVE_VIEWS) view.open(query.get('session') ?? '', query.get('tab') ?? '');
      else view.end(`${MAX_LIVE_VIEWS} live views are open already. Stop one of them.`, false);
    });
  });

  return {
    stop(): void {
      for (const viewer of viewers.clients) viewer.close();
    },
  };
}

/** A dashboard on a laptop that was shut must not hold a session for ever. */
function endWhenSilent(viewer: WebSocket, socket: Socket, limits: Settings): void {
  const watched = new WatchedSocket(viewer, socket, {
    peer: 'client',
    badFrame: () => viewer.terminate(),
    explain: () => 'the viewer left',
    ended: () => {},
  });
  watched.watch(limits, (verdict) => {
    if (verdict === 'ping') viewer.ping();
    if (verdict === 'dead') viewer.terminate();
  });
}

function serveFiles(app: App): void {
  for (const [path, file, type] of FILES) {
    app.get(`/ui/${path}`, TOKEN_FREE, async (request, reply) => {
      // The page names its files relatively, so that a proxy may put it under a prefix.
      if (request.url === '/ui') return reply.redirect('ui/');
      const content = await readFile(join(__dirname, 'dashboard', file));
      return reply.type(type).header('content-security-policy', CONTENT_POLICY).send(content);
    });
  }
}
