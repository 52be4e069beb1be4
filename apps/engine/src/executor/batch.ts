// A batch is a script's function, run beside Playwright's server half with a client half of its own. All that it sets
// up belongs to that client, and ends with it.

import { dismiss } from '@tabhold/playwright/dismissal';
import { ClientHalf, emitterOf, type Message } from '@tabhold/playwright/internals';
import type { Batch, BatchOutcome, Note } from '@tabhold/playwright/messages';
import type { Presence } from '@tabhold/playwright/presence';
import { decodeValue, encodeValue } from '@tabhold/playwright/value';
import { MAX_BATCH_CHARS } from '@tabhold/protocol/executor/limits';
import type { Dialog, Page } from 'playwright-core';
import { core } from '../playwright.ts';

/** An engine has none of these, or only a stand-in. */
const HIDDEN_GLOBALS = ['process', 'global', 'fetch', 'WebSocket', 'require', 'module', '__dirname', '__filename'];
const NO_VARIABLES =
  "A batch runs beside the browser, and cannot see the script's variables or Node's. Pass what it needs: batch(async ({ page }, arg) => …, arg).";
const NO_FILES = 'A batch has no disk. Return the bytes, or give a path outside the batch.';

export interface BatchHost {
  presence: Presence;
  /** Serves one more client half, until `end`. */
  serve(deliver: (message: Message) => void): { send(message: Message): void; end(): Promise<void> };
  note(note: Note): void;
  enableDownloads(): void;
  /** Resolves if the run is stopped. */
  stopped: Promise<void>;
}

/** Never rejects. Once it has resolved, the function's calls neither go out nor return, and its timers are dead. */
export async function runBatch(batch: Batch, host: BatchHost): Promise<BatchOutcome> {
  let ended = false;
  const whileGoing = (work: () => void): void => void setImmediate(() => ended || work());
  const client = new ClientHalf(core, (message) => whileGoing(() => server.send(message)));
  const server = host.serve((message) => whileGoing(() => client.receive(message)));
  client.checkOptions(refuseFiles);
  client.intercept((call, send) => host.presence.holds(call.type)?.then(() => send(call)) ?? send(call));

  const perform = async (): Promise<unknown> => {
    const work = compile(
      batch.source,
      globalsOf(host, () => ended),
    );
    await client.open(false);
    const page = client.objectOf(batch.pageGuid) as Page | undefined;
    if (!page) throw new Error('Target page, context or browser has been closed');
    prepare(page, batch, host, whileGoing);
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
    ended = true;
    await server.end();
  }
}

function compile(source: string, globals: object): (stage: object, arg: unknown) => unknown {
  // biome-ignore lint/security/noGlobalEval: running the script's own function is the purpose
  return globalThis.eval(`(function () { with (this) return ${source}\n})`).call(globals);
}

function globalsOf({ note }: BatchHost, hasEnded: () => boolean): object {
  const print = (...values: unknown[]): void => note({ type: 'print', values: encodeValue(values) });
  const untilEnded =
    (start: typeof setInterval) =>
    (callback: (...args: unknown[]) => void, ms?: number, ...args: unknown[]): unknown => {
      const fire = (): void => {
        try {
          if (hasEnded()) clearInterval(timer);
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

function prepare(page: Page, { leavesDialogs }: Batch, host: BatchHost, whileGoing: (work: () => void) => void): void {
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
    if (over) void over.then(() => whileGoing(clear));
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
