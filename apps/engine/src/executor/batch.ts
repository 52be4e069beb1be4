// A batch is a script's function, run beside Playwright's server half with a client half of its own.

import { dismiss } from '@tabhold/playwright/dismissal';
import { emitterOf } from '@tabhold/playwright/internals';
import type { Batch, BatchOutcome, Note } from '@tabhold/playwright/messages';
import { decodeValue, encodeValue } from '@tabhold/playwright/value';
import { MAX_BATCH_CHARS } from '@tabhold/protocol/executor/limits';
import type { Dialog, Page } from 'playwright-core';
import { type ClientHost, OwnClient } from './own-client.ts';

/** An engine has none of these, or only a stand-in. */
const HIDDEN_GLOBALS = ['process', 'global', 'fetch', 'WebSocket', 'require', 'module', '__dirname', '__filename'];
const NO_VARIABLES =
  "A batch runs beside the browser, and cannot see the script's variables or Node's. Pass what it needs: batch(async ({ page }, arg) => …, arg).";
const NO_FILES = 'A batch has no disk. Return the bytes, or give a path outside the batch.';

export interface BatchHost extends ClientHost {
  note(note: Note): void;
  enableDownloads(): void;
}

/** Never rejects. Once it has resolved, the function's calls neither go out nor return, and its timers are dead. */
export async function runBatch(batch: Batch, host: BatchHost): Promise<BatchOutcome> {
  const client = new OwnClient(host);
  client.half.checkOptions(refuseFiles);

  const perform = async (): Promise<unknown> => {
    const work = compile(batch.source, globalsOf(host, client));
    const page = await client.open(batch.pageGuid);
    prepare(page, batch, host, client);
    return work({ page, context: page.context() }, decodeValue(batch.arg));
  };
  try {
    const value = encodeValue(await Promise.race([perform(), host.stopped]));
    if (value.length <= MAX_BATCH_CHARS) return { value };
    throw new RangeError(`The batch ran to its end, but its value is over the limit of ${MAX_BATCH_CHARS} characters.`);
  } catch (thrown) {
    const {
      name,
      message,
      stack = '',
    } = thrown instanceof Error ? thrown : new Error(`The batch threw ${encodeValue(thrown).slice(9, -1)}`);
    const isUnseen = name === 'ReferenceError' && /^\S+ is not defined$/.test(message);
    return { thrown: { name, message: isUnseen ? `${message}. ${NO_VARIABLES}` : message, stack } };
  } finally {
    await client.end();
  }
}

function compile(source: string, globals: object): (stage: object, arg: unknown) => unknown {
  // biome-ignore lint/security/noGlobalEval: running the script's own function is the purpose
  return globalThis.eval(`(function () { with (this) return ${source}\n})`).call(globals);
}

function globalsOf({ note }: BatchHost, client: OwnClient): object {
  const print = (...values: unknown[]): void => note({ type: 'print', values: encodeValue(values) });
  const untilEnded =
    (start: typeof setInterval) =>
    (callback: (...args: unknown[]) => void, ms?: number, ...args: unknown[]): unknown => {
      const fire = (): void => {
        try {
          if (client.ended) clearInterval(timer);
          else callback(...args);
        } catch (thrown) {
          note({ type: 'warning', message: `A timer of a batch threw: ${thrown}` });
        }
      };
      const timer = start(fire, ms);
      return timer;
    };
  const globals = Object.assign(Object.create(null), {
    console: { log: print, info: print, warn: print, error: print, debug: print },
    setTimeout: untilEnded(setTimeout),
    setInterval: untilEnded(setInterval),
  });
  for (const name of HIDDEN_GLOBALS) {
    const get = (): never => {
      throw new ReferenceError(`${name} is not defined`);
    };
    Object.defineProperty(globals, name, { get });
  }
  return globals;
}

function prepare(page: Page, { leavesDialogs }: Batch, host: BatchHost, client: OwnClient): void {
  const context = page.context();
  const leftOpen = new Set<Dialog>();
  context.setDefaultTimeout(0);
  // The executor would hear of a dialog only when the link is up.
  context.on('dialog', (dialog) => {
    const listeners = [context, dialog.page()].flatMap((owner) => (owner ? emitterOf(owner).listeners('dialog') : []));
    if (listeners.length > 1 || leavesDialogs) return;
    leftOpen.add(dialog);
    const clear = (): void => {
      if (leftOpen.delete(dialog)) host.note({ type: 'warning', message: dismiss(dialog) });
    };
    const { over } = host.presence.visit;
    if (over) void over.then(() => client.whileGoing(clear));
    else clear();
  });
  context.on('dialogclosed', (dialog) => leftOpen.delete(dialog));
  for (const owner of [context, page]) {
    emitterOf(owner).on('newListener', (event) => event === 'download' && host.enableDownloads());
  }
}

function refuseFiles(method: string, { path, localPaths, localDirectory }: Record<string, unknown>): void {
  if (localPaths || localDirectory || (path && /^(screenshot|pdf|saveAs)$/.test(method))) throw new Error(NO_FILES);
}
