import { plural } from '@tabhold/protocol/amounts';
import { pageText, pageUrl } from '@tabhold/protocol/page-text';
import { headlineOf } from '@tabhold/protocol/redact';
import type { CallWitness } from '../../browsers/witness.ts';
import { readCallHead } from '../../engines/client-calls.ts';
import type { Draft } from '../entry.ts';
import { isNamedKey, lengthOf, pressed, typed } from './keys.ts';
import { selectorText } from './selectors.ts';
import { fieldsOf, stringOf, type Wait } from './wait.ts';

const ACTIONS = new Set(
  `click dblclick tap hover check uncheck fill type press selectOption setInputFiles dragAndDrop dispatchEvent mouseClick
  mouseDown touchscreenTap keyboardType keyboardInsertText keyboardPress reload goBack goForward batch
  human.click human.fill human.type`.split(/\s+/),
);
const ANSWERS_ROUTE = /^(continue|fulfill|abort|redirectNavigationRequest)$/;
/** A reply and whether it is a failure, or one of the few events that tell of intercepted requests. */
const HEAD = /^\{(?:"id":(\d+|"[^"\\]*")(,"error")?|"guid":"[^"]*","method":"(route|navigated|close)")/;
/** A call is kept until its reply, to be read if that is a failure. */
const MAX_KEPT_BYTES = 16 * 2 ** 10;
const MAX_WAITS = 1000;
const MAX_ERROR_READ = 4096;

interface Call {
  method: string;
  since: number;
  message: Buffer | undefined;
}

/** Reads one client's side of Playwright's protocol. It parses only actions, waits and failures. */
export class Calls implements CallWitness {
  readonly #callById = new Map<string, Call>();
  /** For events, which the client half waits for by itself. */
  readonly #waitById = new Map<unknown, Wait>();
  #routes = 0;

  constructor(private readonly add: (draft: Draft) => void) {}

  fromClient(message: Buffer): void {
    const { id, method = '' } = readCallHead(message) ?? {};
    if (method === '__waitInfo__') return this.#noteWait(paramsOf(message));
    if (id === undefined || method.startsWith('__')) return;
    this.#callById.set(id, {
      method,
      since: Date.now(),
      message: message.length > MAX_KEPT_BYTES ? undefined : message,
    });
    if (ACTIONS.has(method)) this.add(actionOf(method, paramsOf(message)));
    else if (this.#routes > 0 && ANSWERS_ROUTE.test(method)) this.#routes--;
  }

  toClient(message: string): void {
    const [, id = '', failed, event] = HEAD.exec(message) ?? [];
    // Nothing tells that a page has given a request up, so the count starts again with each document.
    if (event) this.#routes = event === 'route' ? this.#routes + 1 : 0;
    const call = this.#callById.get(id);
    this.#callById.delete(id);
    if (!call || !failed) return;
    const failure = Object(fieldsOf(message).error);
    const why = headlineOf(stringOf((failure.error ?? failure)?.message).slice(0, MAX_ERROR_READ));
    const text = pageText(`${describe(call.method, paramsOf(call.message))} failed: ${why || 'it threw'}`);
    const durationMs = Date.now() - call.since;
    if (ACTIONS.has(call.method)) this.add({ type: 'action.failed', text, durationMs, level: 'error' });
    else this.add({ type: 'command.failed', text, durationMs, level: 'warning', shelf: 'problems' });
  }

  waits(): Wait[] {
    const calls = [...this.#callById.values()].map(({ method, since, message }) => {
      const params = paramsOf(message);
      return { what: describe(method, params), since, element: 'selector' in params };
    });
    return [...calls, ...this.#waitById.values()];
  }

  /** How many requests wait for this client's answer. */
  intercepted(): number {
    return this.#routes;
  }

  #noteWait({ waitId, phase, event }: Record<string, unknown>): void {
    if (phase === 'after') this.#waitById.delete(waitId);
    if (phase !== 'before' || this.#waitById.size >= MAX_WAITS) return;
    const name = stringOf(event).slice(0, 100);
    this.#waitById.set(waitId, { what: name ? `the event ${name}` : 'a navigation or a load', since: Date.now() });
  }
}

function paramsOf(message: Buffer | undefined): Record<string, unknown> {
  return Object(fieldsOf(message).params);
}

function actionOf(method: string, params: Record<string, unknown>): Draft {
  if (method === 'keyboardType' || method === 'keyboardInsertText') return typed(lengthOf(params.text));
  if (method !== 'keyboardPress') return { type: 'action', text: describe(method, params) };
  if (isNamedKey(params.key)) return pressed(params.key);
  return /Control|Meta/.test(stringOf(params.key)) ? pressed('a shortcut') : typed(1);
}

/** The call with its locator or URL, and of any text only the length. */
function describe(method: string, { selector, url, key, value, text = value }: Record<string, unknown>): string {
  const words = [method.slice(0, 100)];
  if (typeof selector === 'string') words.push(selectorText(selector));
  if (method === 'goto') words.push(pageUrl(stringOf(url)));
  if (/^(human\.)?(fill|type)$/.test(method)) words.push(`with ${plural(lengthOf(text), 'character')}`);
  if (isNamedKey(key)) words.push(key);
  return words.join(' ');
}
