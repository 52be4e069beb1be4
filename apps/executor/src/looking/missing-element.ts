// An action waits for its element as long as its run may last. An agent would rather hear soon that it mistyped.

import { setTimeout as sleep } from 'node:timers/promises';
import { locatorText, type PlaywrightCall, type Send } from '@tabhold/playwright/internals';
import { formatDuration } from '@tabhold/protocol/duration';
import pTimeout from 'p-timeout';
import { core } from '../playwright.ts';
import { nearestTo } from './nearest.ts';

/** Calls that wait for one element in order to use it. Those that a script makes in order to wait are not among them. */
const ACTIONS =
  /^(click|dblclick|tap|hover|fill|type|press|focus|blur|check|uncheck|selectOption|setInputFiles|dispatchEvent|textContent|inner(Text|HTML)|getAttribute|inputValue|is(Checked|Disabled|Editable|Enabled))$/;
const SNAPSHOT_MS = 5000;

/** Sends the call. An action with no timeout of its own fails once its locator has matched nothing for `patienceMs`. */
export function sendUnlessMissing(call: PlaywrightCall, send: Send, patienceMs: number | undefined): Promise<unknown> {
  const { selector } = call.params;
  // Playwright's own way to get the element for such as `locator.evaluate` and `locator.screenshot`.
  const fetches = call.method === 'waitForSelector' && !/waitFor/.test(call.apiName ?? 'waitFor');
  const waits = call.type === 'Frame' && typeof selector === 'string' && (ACTIONS.test(call.method) || fetches);
  return patienceMs && waits && !call.timeout ? sendWatched(call, send, selector, patienceMs) : send(call);
}

async function sendWatched(call: PlaywrightCall, send: Send, selector: string, patienceMs: number): Promise<unknown> {
  const [missing, answered] = [new AbortController(), new AbortController()];
  const count = { ...call, method: 'queryCount', params: { selector } };
  void sleep(patienceMs, undefined, { signal: answered.signal })
    .then(() => send(count))
    .then((result) => (result as { value: number }).value === 0 && missing.abort())
    .catch(() => {});
  try {
    return await send({ ...call, signal: AbortSignal.any([missing.signal, call.signal ?? missing.signal]) });
  } catch (thrown) {
    if (!missing.signal.aborted || call.signal?.aborted) throw thrown;
    const { log = [] } = thrown as { log?: string[] };
    const wasFound = log.some((line) => line.includes('resolved to'));
    const lines = [
      `No element matches ${locatorText(core, selector)} after ${formatDuration(patienceMs)}.`,
      wasFound ? 'One did for a moment, so the action may have happened.' : 'The action did not happen.',
      ...(await describeNearest(call, send, selector)),
      'To wait longer for it, give the action a `timeout`.',
    ];
    throw Object.assign(new Error(lines.join('\n')), { name: 'TimeoutError' });
  } finally {
    answered.abort();
  }
}

async function describeNearest(call: PlaywrightCall, send: Send, selector: string): Promise<string[]> {
  const asked = send({ ...call, method: 'ariaSnapshot', params: { mode: 'ai' } }).catch(() => undefined);
  const answer = (await pTimeout(asked, { milliseconds: SNAPSHOT_MS, message: false })) as { snapshot?: string };
  const nearest = nearestTo(selector, answer?.snapshot ?? '');
  return nearest.length > 0 ? ['The nearest are:', ...nearest] : [];
}
