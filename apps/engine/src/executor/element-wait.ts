// Playwright waits for an element in silence, for as long as the run may last. Here a wait says what is in its way, and
// an action that nobody has given time gives up.

import { locatorText, type Message } from '@tabhold/playwright/internals';
import type { Patience } from '@tabhold/playwright/messages';
import type { Presence } from '@tabhold/playwright/presence';
import { formatDuration } from '@tabhold/protocol/duration';
import { core } from '../playwright.ts';
import { nearestTo } from './nearest.ts';
import { MISSING, mayHaveActed, obstacleIn, withoutTypedText } from './obstacles.ts';
import type { PageCall } from './refs.ts';
import { requestsOf } from './under-way.ts';

/** Calls that wait for one element in order to use it. */
const ACTIONS =
  /^(click|dblclick|tap|hover|fill|type|press|focus|blur|check|uncheck|selectOption|setInputFiles|dispatchEvent|textContent|inner(Text|HTML)|getAttribute|inputValue|is(Checked|Disabled|Editable|Enabled))$/;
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
    const lines =
      this.#verdict ?? (this.#told && error?.name === 'TimeoutError' && [error.message, ...this.#told.lines]);
    if (!lines) return { ...reply, log };
    return {
      id: reply.id,
      error: { error: { name: 'TimeoutError', message: lines.join('\n') } },
      log: this.#verdict ? [] : log,
    };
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
    const obstacle = this.#obstacle();
    if (!obstacle || host.presence.visit.over) return;
    const limit = this.#limit();
    const givesUp = limit !== undefined && now - this.#since >= limit && now - this.#loadingAt >= AT_REST_MS;
    // What covers an element may differ at each attempt, which is no news.
    const kind = obstacle.replace(/ by .*/s, '');
    const known = kind === this.#told?.kind ? this.#told.lines.slice(1) : undefined;
    if (known && !givesUp) return;

    if (obstacle === MISSING && (await this.#query('queryCount', { selector: this.#selector }))?.value !== 0) return;
    const nearest = (obstacle !== MISSING && known) || (await this.#nearest(obstacle));
    if (this.#answered || !run.patience) return;
    const locator = locatorText(core, this.#selector);
    if (!known) {
      this.#told = { kind, lines: [`Waiting for ${locator}, which ${obstacle}.`, ...nearest] };
      host.tell(this.#told.lines);
    }
    if (!givesUp || this.#obstacle() !== obstacle) return;
    const waited = formatDuration(Math.max(limit, Math.floor((now - this.#since) / 1000) * 1000));
    const outcome = obstacle === MISSING && mayHaveActed(host.log() ?? []) ? 'may have happened' : 'did not happen';
    this.#verdict = [
      obstacle === MISSING
        ? `No element matches ${locator} after ${waited}.`
        : `After ${waited}, ${locator} ${obstacle}.`,
      `The action ${outcome}.`,
      ...nearest,
      'If that will change by itself, give the action or the run a timeout.',
    ];
    host.abort();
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

  async #nearest(obstacle: string): Promise<string[]> {
    if (!/^is (missing|hidden)$/.test(obstacle) || this.#selector.includes('aria-ref=')) return [];
    const tree = (await this.#query('ariaSnapshot', { mode: 'ai' }))?.snapshot;
    const nearest = nearestTo(this.#selector, tree ?? '');
    return nearest.length > 0 ? ['The nearest are:', ...nearest] : [];
  }

  async #query(method: string, params: object): Promise<{ value?: number; snapshot?: string } | undefined> {
    const { id, guid } = this.call.message;
    const metadata = { internal: true, timeout: ASK_TIMEOUT_MS };
    return (await this.host.ask({ id: `${id}:${method}`, guid, method, params, metadata })).result;
  }
}
