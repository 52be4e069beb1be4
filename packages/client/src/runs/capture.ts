import type { Snapshot, TakeScreenshot, TakeSnapshot } from '@tabhold/protocol/api/runs';
import { type Api, type Download, sessionPath } from '../api.ts';
import type { ApiRequest } from '../exchange.ts';
import { sessionWait } from '../sessions.ts';
import { patienceOf } from './follow-run.ts';

export async function takeSnapshot(
  api: Api,
  session: string | undefined,
  body: TakeSnapshot,
  signal?: AbortSignal,
): Promise<Snapshot> {
  return JSON.parse(String((await capture(api, session, 'snapshot', { body, signal })).body));
}

export function whyEmpty({ diff, find, interactive }: TakeSnapshot): string {
  if (diff) return 'Nothing has changed since the last snapshot.';
  if (find !== undefined) return `Nothing in the snapshot has the text ${JSON.stringify(find)}.`;
  return interactive ? 'Nothing here can be clicked or typed in.' : 'The page is empty.';
}

export async function takeScreenshot(
  api: Api,
  session: string | undefined,
  body: TakeScreenshot,
  signal?: AbortSignal,
): Promise<{ bytes: Buffer; mediaType: string; warnings: string[] }> {
  const { body: bytes, headers } = await capture(api, session, 'screenshot', { body, signal });
  const warnings = JSON.parse(decodeURIComponent(String(headers['tabhold-warnings'] ?? '[]')));
  return { bytes, mediaType: String(headers['content-type']), warnings };
}

/** Looking changes nothing in the page, so it may be repeated after a cut. */
function capture(
  api: Api,
  session: string | undefined,
  what: string,
  request: Pick<ApiRequest, 'body' | 'signal'>,
): Promise<Download> {
  return api.download(
    {
      ...request,
      method: 'POST',
      path: sessionPath(session, `/${what}`),
      repeatable: true,
      patienceMs: patienceOf(api),
    },
    sessionWait(api, session, `Waiting for the ${what}`),
  );
}
