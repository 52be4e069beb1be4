import type { CapturedState, LoadOutcome, LoadRequest, SaveRequest } from '@tabhold/protocol/api/logins';
import type { PlaywrightUrl, PlaywrightUrlRequest } from '@tabhold/protocol/api/playwright';
import type { CreatedSession, NewSession, SessionView } from '@tabhold/protocol/api/sessions';
import { type Api, sessionPath } from './api.ts';
import { absolutePath } from './paths.ts';
import { writeStateFile } from './state-file.ts';
import { watchLink, watchStatus } from './status-watch.ts';
import { Wait } from './wait.ts';

export function withReachableUrl<Session extends SessionView>(api: Api, session: Session): Session {
  return { ...session, cdpUrl: api.reachable(session.cdpUrl) };
}

/** This may take minutes, as when a person must approve it, so progress shows what the daemon says it waits for. */
export async function createSession(api: Api, body: NewSession): Promise<CreatedSession> {
  const wait = new Wait(expectedWait(body));
  watchStatus(api, wait, ({ browsers }) => {
    const detail = browsers.findLast(({ state, detail }) => state === 'connecting' && detail)?.detail;
    wait.update(detail ? detail.charAt(0).toUpperCase() + detail.slice(1) : expectedWait(body));
  });
  const request = { method: 'POST', path: '/v1/sessions', body, repeatable: body.reuse === true } as const;
  return withReachableUrl(api, await api.call<CreatedSession>(request, wait));
}

/** The Playwright that resolves from `folder` is hosted too. A daemon on another machine does not have that folder. */
export function playwrightUrlOf(
  api: Api,
  session: string | undefined,
  folder: string | null = process.cwd(),
): Promise<PlaywrightUrl> {
  return askPlaywrightUrl(api, session, { folder: (api.local && folder) || undefined });
}

export async function askPlaywrightUrl(
  api: Api,
  session: string | undefined,
  body: PlaywrightUrlRequest,
): Promise<PlaywrightUrl> {
  const found = await api.call<PlaywrightUrl>({
    method: 'POST',
    path: sessionPath(session, '/playwright'),
    body,
    repeatable: true,
  });
  return { ...found, url: api.reachable(found.url) };
}

export async function saveSession(
  api: Api,
  session: string | undefined,
  file: string | undefined,
  body: SaveRequest,
): Promise<CapturedState> {
  const captured = await api.call<CapturedState>(
    { method: 'POST', path: sessionPath(session, '/save'), body, repeatable: true },
    sessionWait(api, session, 'Reading the logins'),
  );
  if (file !== undefined) writeStateFile(absolutePath(file), captured.state);
  return captured;
}

export function loadSession(api: Api, session: string | undefined, state: LoadRequest['state']): Promise<LoadOutcome> {
  return api.call<LoadOutcome>(
    { method: 'POST', path: sessionPath(session, '/load'), body: { state } },
    sessionWait(api, session, 'Loading the logins'),
  );
}

/** Progress that shows the state of a session's link. The request that it is passed to ends it. */
export function sessionWait(api: Api, session: string | undefined, reason: string): Wait {
  const wait = new Wait(reason);
  watchLink(api, wait, session);
  return wait;
}

function expectedWait({ backend, attach, commands }: NewSession): string {
  if (backend === 'extension') return 'Waiting up to 35s for the extension to connect';
  if (commands) return 'Waiting for --attach-command';
  return attach === undefined ? 'Waiting for Chromium to start' : 'Waiting for the browser to answer';
}
