import { guidOf, type Intercept, identify } from '@tabhold/playwright/internals';
import type { BatchOutcome, Thrown } from '@tabhold/playwright/messages';
import { decodeValue, encodeValue } from '@tabhold/playwright/value';
import { MAX_BATCH_CHARS } from '@tabhold/protocol/executor/limits';
import { errors, type Page } from 'playwright-core';
import { callingRun } from './active-run.ts';
import { scriptHandlesDialogs } from './connection/dialogs.ts';
import type { EngineClient } from './connection/engine-client.ts';
import { locatableSource, parseStack, scriptFramesOf } from './script/locations.ts';

/** The script's `batch`. It passes the gate as one call, so it is named, held back and stopped like any other. */
export async function sendBatch(
  engine: EngineClient | undefined,
  gate: Intercept,
  page: Page,
  work: unknown,
  given: unknown,
): Promise<unknown> {
  if (typeof work !== 'function' || !engine)
    throw new TypeError('batch takes a function: batch(async ({ page }) => …).');
  const { stack = '' } = new Error();
  const [source, arg] = [locatableSource(String(work)), encodeValue(given, refuseObjects)];
  if (source.length + arg.length > MAX_BATCH_CHARS) {
    throw new RangeError(
      `The batch and its argument are over the limit of ${MAX_BATCH_CHARS} characters. It did not run.`,
    );
  }

  const call = { type: 'Page', method: 'batch', params: {}, page, apiName: 'batch', frames: parseStack(stack) };
  const outcome = (await gate(call, async ({ signal }) => {
    signal?.throwIfAborted();
    // The batch sees to dialogs itself.
    const run = callingRun();
    if (run) run.touchedPages = new WeakSet();
    return engine.request('batch', { pageGuid: guidOf(page), source, arg, leavesDialogs: scriptHandlesDialogs(page) });
  })) as BatchOutcome;
  if ('value' in outcome) return decodeValue(outcome.value);
  throw errorOf(outcome.thrown, stack);
}

/** What was thrown in the engine, as an error of the script's call with this stack. */
export function errorOf({ name, message, stack: inEngine }: Thrown, stack: string): Error {
  const error = name === 'TimeoutError' ? new errors.TimeoutError(message) : new Error(message);
  const frames = [...scriptFramesOf(inEngine), ...scriptFramesOf(stack)];
  return Object.assign(error, { name, stack: [`${name}: ${message}`, ...new Set(frames)].join('\n') });
}

function refuseObjects(object: object): undefined {
  const type = identify(object)?.type;
  if (type) throw new TypeError(`A batch takes only data, not a ${type}. Pass a selector instead. It did not run.`);
}
