import { TabholdError } from '@tabhold/protocol/errors';
import type { Session } from '../../sessions/session.ts';
import { parseMessage } from '../client-calls.ts';

const NO_WINDOW =
  "The test runner asks for a window, by `--debug`, `--headed` or `headless: false`. The session's browser is headless, and a remote browser has no Inspector.";
const WAYS =
  "To step, run with `--debug=cli`, or import `test` from 'tabhold/playwright-test', which makes `--debug` work. To watch, run headless and open `tabhold ui`.";

/**
 * All that a server hears of a test runner's `--debug` is that it wants a window, just as with `--headed`. A headless
 * browser can do neither.
 */
export async function refuseWindow(session: Session, launchOptions: unknown, signal: AbortSignal): Promise<void> {
  const { headless } = (parseMessage(String(launchOptions)) ?? {}) as { headless?: unknown };
  if (headless !== false) return;
  const { userAgent } = (await session.ready(signal)).facts;
  if (userAgent.includes('Headless')) throw new TabholdError('unsupported', NO_WINDOW, { fix: WAYS });
}
