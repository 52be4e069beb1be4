import type { CreatedSession, NewSession, SessionView } from '@tabhold/protocol/api/sessions';
import type { Status } from '@tabhold/protocol/api/status';
import { Wait } from '../terminal/progress.ts';
import type { Api } from './client.ts';

const POLL_MS = 700;

export function withReachableUrl<Session extends SessionView>(api: Api, session: Session): Session {
  return { ...session, cdpUrl: api.reachable(session.cdpUrl) };
}

/** This may wait minutes, on a person's approval for one, so the daemon's status is asked meanwhile what for. */
export async function createSession(api: Api, body: NewSession): Promise<CreatedSession> {
  const wait = new Wait(expectedWait(body));
  const done = new AbortController();
  let timer = setTimeout(explain, POLL_MS);
  async function explain(): Promise<void> {
    const status = await api.peek<Status>('/v1/status', done.signal);
    if (done.signal.aborted) return;
    const detail = status?.browsers.findLast(({ state, detail }) => state === 'connecting' && detail)?.detail;
    wait.update(detail ? detail.charAt(0).toUpperCase() + detail.slice(1) : expectedWait(body));
    timer = setTimeout(explain, POLL_MS);
  }
  try {
    const request = { method: 'POST', path: '/v1/sessions', body, repeatable: body.reuse === true } as const;
    return withReachableUrl(api, await api.call<CreatedSession>(request, wait));
  } finally {
    done.abort();
    clearTimeout(timer);
  }
}

function expectedWait({ backend, attach }: NewSession): string {
  if (backend === 'extension') return 'Waiting up to 35s for the extension to connect';
  return attach === undefined ? 'Waiting for Chromium to start' : 'Waiting for the browser to answer';
}
