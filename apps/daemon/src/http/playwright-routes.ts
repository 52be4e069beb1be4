import { isAbsolute } from 'node:path';
import { PlaywrightUrl, PlaywrightUrlRequest } from '@tabhold/protocol/api/playwright';
import type { Receiver } from '@tabhold/protocol/engine/host';
import { TabholdError } from '@tabhold/protocol/errors';
import type { ClientHandle } from '../browsers/broker-host.ts';
import { Bindings } from '../engines/debugging/bindings.ts';
import { refuseWindow } from '../engines/debugging/window.ts';
import type { Engines } from '../engines/engines.ts';
import type { BridgeSettings } from '../facade/bridge.ts';
import { openBridge } from '../facade/open-bridge.ts';
import { PLAYWRIGHT_PREFIX, playwrightPathFor } from '../facade/playwright-url.ts';
import { isFromElsewhere, sameSecret } from '../server/guards.ts';
import type { ApiServer } from '../server/server.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { facadeUrlFor } from './facade-routes.ts';
import type { AddOperation } from './operations.ts';

const ROLES = ['client', 'executor'] as const;

interface Parts {
  token: string;
  sessions: Sessions;
  engines: Engines;
  settings: BridgeSettings;
}

/** Serves each session to `chromium.connect`, with an engine for each connection. */
export function addPlaywrightRoutes(
  add: AddOperation,
  api: ApiServer,
  { token, sessions, engines, settings }: Parts,
): void {
  add(
    'getPlaywrightUrl',
    'POST /v1/sessions/:session/playwright',
    "Get the session's URL for Playwright's chromium.connect",
    { body: PlaywrightUrlRequest, answer: PlaywrightUrl },
    async ({ session, body: { folder, version }, reply }) => {
      if (folder !== undefined && !isAbsolute(folder)) {
        throw new TabholdError('usage', 'The folder must be an absolute path.', { fix: 'Give one, or leave it out.' });
      }
      const playwrightVersion = await (version
        ? engines.versions.serving(version, session.id)
        : engines.versions.adopt(folder, session.id));
      const url = new URL(playwrightPathFor(token, session, 'client'), facadeUrlFor(reply.request.raw, session));
      return { url: url.href, playwrightVersion };
    },
  );

  const bindings = new Bindings();
  api.upgrade(PLAYWRIGHT_PREFIX, (request, socket, head) => {
    const [path = ''] = (request.url ?? '').split('?');
    const session = sessions.lookUp(path.split('/')[2] ?? '');
    const isGuest = bindings.has(path);
    const role = isGuest
      ? 'client'
      : session && ROLES.find((each) => sameSecret(path, playwrightPathFor(token, session, each)));
    if (!session || !role) {
      throw new TabholdError('session_not_found', 'No session has this URL. It may have been ended.', {
        fix: 'Get one from `tabhold session url --playwright`.',
      });
    }
    const browserName = request.headers['x-playwright-browser'] ?? 'chromium';
    if (browserName !== 'chromium') {
      throw new TabholdError('unsupported', 'A session is a Chromium, and the client asked for another browser.', {
        fix: 'Use `chromium.connect`, or run only the Chromium projects of the suite.',
      });
    }
    const version = /^Playwright\/(\d+\.\d+\.[\w.-]{1,40})/.exec(request.headers['user-agent'] ?? '')?.[1];
    const gone = new AbortController();
    socket.once('close', () => gone.abort());
    // A test runner asks for a browser to be launched.
    const launchOptions = request.headers['x-playwright-launch-options'];
    const caller = { url: new URL(path, facadeUrlFor(request, session)), version, isRemote: isFromElsewhere(request) };
    const wanted = { ...caller, role, forTests: launchOptions !== undefined, signal: gone.signal };
    const connect = async (receiver: Receiver): Promise<ClientHandle> => {
      if (isGuest) return bindings.admit(caller, receiver);
      if (role === 'executor') return engines.connect(session, receiver, wanted);
      await refuseWindow(session, launchOptions, gone.signal);
      return bindings.around(caller, receiver, (inner) => engines.connect(session, inner, wanted));
    };
    return openBridge(session, { request, socket, head }, { role, settings, connect });
  });
}
