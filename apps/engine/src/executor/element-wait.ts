// Playwright waits for an element in silence, for as long as the run may last. Here a wait says what is in its way, and
// an action that nobody has given time gives up.

import { locatorText, type Message } from '@tabhold/playwright/internals';
import type { Patience } from '@tabhold/playwright/messages';
import type { Presence } from '@tabhold/playwright/presence';
import { formatDuration } from '@tabhold/protocol/duration';
import { core } from '../playwright.ts';
import { nearestTo } from './nearest.ts';
import { HIDDEN, MISSING, mayHaveActed, obstacleIn, withoutTypedText } from './obstacles.ts';
import type { PageCall } from './refs.ts';
import { requestsOf } from './under-way.ts';

/** Calls that wait for one element in order to use it. */
const ACTIONS =
  /^(click|dblclick|tap|hover|fill|type|press|focus|blur|check|uncheck|selectOption|setInputFiles|dispatchEvent|textContent|inner(Text|HTML)|getAttribute|inputValue|is(Checked|Disabled|Editable|Enabled))$/;
const ONLY_VISIBLE = / >> visible=true$/;
/** Playwright throws a TypeError as it lists the matches, if one is in a form that has a field named `id`. */
const FAILS_TO_LIST = 'at InjectedScript.strictModeViolationError';
const LOOK_EVERY_MS = 100;
/** A page draws a moment after its last request. */
const AT_REST_MS = 500;
const ASK_TIMEOUT_MS = 5000;

export interface WaitingRun {
  /** Gone once the run has ended. What it left going waits as it likes. */
  patience?: Patience;
  /** The requests that each page had open before the run used it, such as a long poll. */
  earlierRequests: WeakMap<object, Set<object>>;
}

export interface WaitHost {
  presence: Presence;
  /** Resolves to the reply, which may hold an error. */
  ask(message: Message): Promise<Message>;
  log(): string[] | undefined;
  abort(): void;
  /** Says what is awaited, or that it no longer is. */
  tell(lines: string[] | undefined): void;
}

export function awaitsElement({ type, message: { method = '', params } }: PageCall): boolean {
  if (type !== 'Frame' || typeof params?.selector !== 'string') return false;
  return method === 'waitForSelector' ? !/hidden|detached/.test(params.state) : ACTIONS.test(method);
}

/** One call that `awaitsElement`. */
export class ElementWait {
  #answered = false;
  #queries = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #since = performance.now();
  #loadingAt = Number.NEGATIVE_INFINITY;
  #told: { kind: string; lines: string[] } | undefined;
  #verdict: string[] | undefined;

  constructor(
    private readonly call: PageCall,
    private readonly run: WaitingRun,
    private readonly host: WaitHost,
  ) {}

  async answer(): Promise<Message> {
    this.#lookIn(this.run.patience?.tellMs ?? 0);
    const reply = await this.host.ask(this.call.message).finally(() => {
      this.#answered = true;
      clearTimeout(this.#timer);
      if (this.#told) this.host.tell(undefined);
    });
    if (!reply.error) return reply;
    const log = withoutTypedText(reply.log ?? []);
    const { error } = reply.error as { error?: { name: string; message: string } };
    const failure = (name: string, lines: string[], kept: string[] = []): Message => ({
      id: reply.id,
      error: { error: { name, message: lines.join('\n') } },
      log: kept,
    });
    if (this.#verdict) return failure('TimeoutError', this.#verdict);
    if (this.#told && error?.name === 'TimeoutError')
      return failure(error.name, [error.message, ...this.#told.lines], log);
    if (!(error?.message.includes('TypeError') && error.message.includes(FAILS_TO_LIST))) return { ...reply, log };
    const several = `strict mode violation: ${this.#locator} resolved to several elements.`;
    return failure('Error', [several, ...(await this.#nearest())]);
  }

  #lookIn(ms: number): void {
    if (this.#answered || this.#verdict) return;
    if (this.run.patience) this.#timer = setTimeout(() => this.#look().then(() => this.#lookIn(LOOK_EVERY_MS)), ms);
  }

  async #look(): Promise<void> {
    const { host, run, call } = this;
    const now = performance.now();
    const earlier = run.earlierRequests.get(call.page);
    if (requestsOf(call.page).some((request) => !earlier?.has(request))) this.#loadingAt = now;
    if (host.presence.visit.over) this.#since = now;
    const logged = this.#obstacle();
    if (!logged || host.presence.visit.over) return;
    const limit = this.#limit();
    const givesUp = limit !== undefined && now - this.#since >= limit && now - this.#loadingAt >= AT_REST_MS;
    // What covers an element may differ at each attempt, which is no news.
    const kind = logged.replace(/ by .*/s, '');
    const known = kind === this.#told?.kind ? this.#told.lines.slice(1) : undefined;
    if (known && !givesUp) return;

    const obstacle = logged === MISSING ? await this.#whyNotFound() : logged;
    if (!obstacle) return;
    const isUnseen = obstacle === MISSING || obstacle === HIDDEN;
    const nearest = (logged !== MISSING && known) || (isUnseen ? await this.#nearest() : []);
    if (this.#answered || !run.patience) return;
    if (!known) {
      this.#told = { kind, lines: [`Waiting for ${this.#locator}, which ${obstacle}.`, ...nearest] };
      host.tell(this.#told.lines);
    }
    if (!givesUp || this.#obstacle() !== logged) return;
    const waited = formatDuration(Math.max(limit, Math.floor((now - this.#since) / 1000) * 1000));
    const outcome = logged === MISSING && mayHaveActed(host.log() ?? []) ? 'may have happened' : 'did not happen';
    const said =
      obstacle === MISSING
        ? [`No element matches ${this.#locator} after ${waited}.`, `The action ${outcome}.`]
        : [`After ${waited}, the element ${obstacle}.`, `The action on ${this.#locator} ${outcome}.`];
    this.#verdict = [...said, ...nearest, 'If that will change by itself, give the action or the run a timeout.'];
    host.abort();
  }

  /** Nothing if the page does have the element, or does not answer: the search is then only slow. */
  async #whyNotFound(): Promise<string | undefined> {
    const selectors = new Set([this.#selector, this.#selector.replace(ONLY_VISIBLE, '')]);
    const answers = await Promise.all([...selectors].map((selector) => this.#query('queryCount', { selector })));
    if (answers[0]?.value !== 0) return undefined;
    return answers[1]?.value ? HIDDEN : MISSING;
  }

  get #locator(): string {
    return locatorText(core, this.#selector.replace(ONLY_VISIBLE, ''));
  }

  get #selector(): string {
    return this.call.message.params.selector;
  }

  #obstacle(): string | undefined {
    const log = this.#answered ? undefined : this.host.log();
    return log && obstacleIn(log);
  }

  /** None for a call that is made in order to wait, or has a timeout of its own. */
  #limit(): number | undefined {
    const { method, params, metadata } = this.call.message;
    // This is how Playwright gets the element for such as `locator.evaluate` and `locator.screenshot`.
    const fetches = params.state === 'attached' && params.strict && !params.omitReturnValue;
    const waits = (method === 'waitForSelector' && !fetches) || (metadata as { timeout?: number }).timeout;
    return waits ? undefined : this.run.patience?.failMs;
  }

  async #nearest(): Promise<string[]> {
    if (this.#selector.includes('aria-ref=')) return [];
    const tree = (await this.#query('ariaSnapshot', { mode: 'ai' }))?.snapshot;
    const nearest = nearestTo(this.#selector, tree ?? '');
    return nearest.length > 0 ? ['The nearest are:', ...nearest] : [];
  }

  async #query(method: string, params: object): Promise<{ value?: number; snapshot?: string } | undefined> {
    const { id, guid } = this.call.message;
    const metadata = { internal: true, timeout: ASK_TIMEOUT_MS };
    return (await this.host.ask({ id: `${id}:${++this.#queries}`, guid, method, params, metadata })).result;
  }
}
