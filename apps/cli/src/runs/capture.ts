import type { Snapshot, TakeScreenshot, TakeSnapshot } from '@tabhold/protocol/api/runs';
import { type Api, sessionPath } from '../api/client.ts';
import type { ApiRequest } from '../api/exchange.ts';
import { patienceOf } from './follow-run.ts';

export function takeSnapshot(
  api: Api,
  session: string | undefined,
  body: TakeSnapshot,
  signal?: AbortSignal,
): Promise<Snapshot> {
  return api.call({ ...capture(api, session, 'snapshot'), body, signal });
}

export async function takeScreenshot(
  api: Api,
  session: string | undefined,
  body: TakeScreenshot,
  signal?: AbortSignal,
): Promise<{ bytes: Buffer; warnings: string[] }> {
  const { body: bytes, headers } = await api.download({ ...capture(api, session, 'screenshot'), body, signal });
  return { bytes, warnings: JSON.parse(decodeURIComponent(String(headers['tabhold-warnings'] ?? '[]'))) };
}

/** Looking changes nothing in the page, so it may be repeated after a cut. */
function capture(api: Api, session: string | undefined, what: string): ApiRequest {
  const path = sessionPath(session, `/${what}`);
  return { method: 'POST', path, repeatable: true, patienceMs: patienceOf(api), waitingFor: `Waiting for the ${what}` };
}
