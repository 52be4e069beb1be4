import type { IncomingMessage } from 'node:http';
import { DEVTOOLS_ORIGIN } from '@tabhold/protocol/api/devtools';
import type { SessionView } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import type { FastifyReply } from 'fastify';
import type { BridgeSettings } from '../facade/bridge.ts';
import { describeTabs, describeVersion } from '../facade/discovery.ts';
import { openBridge } from '../facade/open-bridge.ts';
import { sameSecret } from '../server/guards.ts';
import type { ApiServer, UpgradeHandler } from '../server/server.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';

const FACADE_PATH = /^(?:\/cdp\/([^/?]+))?(?:\/devtools\/(?:page\/([^/?]+)|browser(?:\/[^/?]*)?))?\/?(?:\?(.*))?$/;

/** Serves each session as a browser of its own, under `/cdp/<secret>`, or at Chrome's own paths with `?secret=`. */
export function addFacadeRoutes(api: ApiServer, sessions: Sessions, settings: BridgeSettings): void {
  const sessionWith = (secret: string): Session => {
    const session = sessions.all().find(({ record }) => sameSecret(secret, record.secret));
    if (session) return session;
    throw new TabholdError('session_not_found', 'No session has this URL. It may have been ended.', {
      fix: 'Get one from `tabhold session url`.',
    });
  };

  const open: UpgradeHandler = (request, socket, head) => {
    const [, inPath, rootTargetId, search] = FACADE_PATH.exec(request.url ?? '') ?? [];
    const query = new URLSearchParams(search);
    const secret = inPath ?? query.get('secret');
    if (secret === null && request.url?.startsWith('/devtools/')) throw pathWasDropped();
    return openBridge(sessionWith(secret ?? ''), { request, socket, head }, { role: 'client', settings, rootTargetId });
  };
  api.upgrade('/cdp/', open, { origin: (origin, isOwn) => isOwn || origin === DEVTOOLS_ORIGIN });
  api.upgrade('/devtools/', open);

  const documents = { 'json/version': describeVersion, 'json/list': describeTabs, json: describeTabs };
  for (const [path, describe] of Object.entries(documents)) {
    api.app.get<{ Params: { secret: string } }>(`/cdp/:secret/${path}`, (request) => {
      const session = sessionWith((request.params as { secret: string }).secret);
      return describe(session, facadeUrlFor(request.raw, session));
    });
    api.app.get(`/${path}`, { config: { tokenFree: true } }, (request, reply) => {
      // chromedp reads neither the status nor the error, and panics without this field. It prints what it cannot dial.
      const webSocketDebuggerUrl = `ws://${request.host}/devtools/use-tabhold-session-url--query-or-session-new--port`;
      return reply.code(404).send({ error: pathWasDropped().toJSON(), webSocketDebuggerUrl });
    });
  }
}

function pathWasDropped(): TabholdError {
  const message = "This is tabhold's own port, and the request names no session. Some clients drop the path of a URL.";
  return new TabholdError('session_not_found', message, {
    fix: 'Use `tabhold session url --query`. For a client that keeps only the host and port, use `tabhold session new --port`.',
  });
}

export function viewFor({ request }: FastifyReply, session: Session): SessionView {
  return { ...session.view(), cdpUrl: facadeUrlFor(request.raw, session) };
}

/** The session's URL as this caller reached the daemon, which differs from `cdpUrl` on another machine or through a tunnel. */
export function facadeUrlFor({ headers, socket }: IncomingMessage, session: Session): string {
  if (!headers.host) return session.cdpUrl;
  return `${'encrypted' in socket ? 'wss' : 'ws'}://${headers.host}/cdp/${session.record.secret}`;
}
