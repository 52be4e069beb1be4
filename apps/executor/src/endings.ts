// The words for each way in which a run can end badly: what happened, where the script was, and what may have run.

import { CloseCode } from '@tabhold/protocol/close-codes';
import { TabholdError } from '@tabhold/protocol/errors';
import { ENGINE_GOES_ON } from '@tabhold/protocol/executor/control';
import pTimeout from 'p-timeout';
import type { ActiveRun, Step } from './active-run.ts';
import type { Closure } from './connection/engine-client.ts';

const CALL_LOG_WAIT_MS = 200;
const SHOWN_LOG_LINES = 12;

/** Aborts a silenced run's steps. Names the oldest, as `during locator.click (script:3:7)`, with Playwright's log. */
export async function abandonSteps(
  run: ActiveRun,
  heard: Promise<unknown>,
): Promise<{ step: string | null; log: string[] }> {
  // A script that is stuck on a click often began to wait for the click's effect first.
  const steps = [...run.steps];
  const named = steps.find(({ name }) => !/waitFor/.test(name)) ?? steps[0];
  const logs = steps.map((step) => step.abort?.() ?? Promise.resolve([]));
  run.steps.clear();
  if (!named) return { step: null, log: [] };
  await heard;
  const log = await pTimeout(logs[steps.indexOf(named)] ?? Promise.resolve([]), {
    milliseconds: CALL_LOG_WAIT_MS,
    fallback: () => [],
  });
  return {
    step: `during ${labelOf(named)}`,
    log: log.filter((line) => !line.includes('operation was aborted')).slice(-SHOWN_LOG_LINES),
  };
}

export function labelOf({ name, at }: Step): string {
  return at ? `${name} (${at})` : name;
}

/** For an engine that has not confirmed a stop. `calls` are those that it was sent and has not answered. */
export function describeUnheard(calls: string[]): string {
  if (calls.length === 0) return describeUnanswered([]);
  const batch = calls.includes('batch') ? ' A batch may run to its end.' : '';
  return (
    `The engine in the browser has not confirmed the stop, as the link is down or slow. Until it hears of it, what it was ` +
    `sent (${calls.join(', ')}) goes on, and may still take effect.${batch} The script sends nothing more.`
  );
}

export function describeUnanswered(methods: string[]): string {
  if (methods.length === 0) return 'No command was unanswered, and the script sends nothing more.';
  return `A command was still unanswered (${methods.join(', ')}) and may have run. The script sends nothing more.`;
}

export function bridgeLost({ code, reason }: Closure): TabholdError {
  if (code === CloseCode.browserGone) {
    return new TabholdError('browser_gone', `The browser went away (${reason})`, {
      fix: '`state` is kept. Unless the session has been restored or moved, run `tabhold session restore`.',
    });
  }
  return outcomeUnknown(`The connection to the browser closed (${reason || 'the daemon went away'})`);
}

/** `what` is a sentence without its full stop. */
export function outcomeUnknown(what: string): TabholdError {
  return new TabholdError('outcome_unknown', what, {
    fix: 'The tab and `state` are kept. Check what happened, as with `tabhold snapshot`, before you run it again.',
  });
}

/** `inEngine` are the unanswered calls of an engine in the browser, which outlasts the connection until it is told. */
export function interrupted(
  { code, message, fix }: TabholdError,
  step: string | null,
  inEngine: string[] = [],
): TabholdError {
  const consequence =
    inEngine.length === 0 || code === 'browser_gone'
      ? 'What the script had sent may have run. It was not sent again, and the script sends nothing more.'
      : `What the script had sent (${inEngine.join(', ')}) may have run, and was not sent again. ${ENGINE_GOES_ON}`;
  return new TabholdError(code, `${message} ${step ?? 'while the script ran'}. ${consequence}`, { fix });
}
