import { setTimeout as sleep } from 'node:timers/promises';
import {
  emitterOf,
  type Intercept,
  identify,
  isWaiter,
  type Listener,
  type Owner,
  type PlaywrightCall,
  selectorOptions,
} from '@tabhold/playwright/internals';
import type { Note } from '@tabhold/playwright/messages';
import { Pause } from '@tabhold/playwright/pause';
import { Presence } from '@tabhold/playwright/presence';
import { decodeValue } from '@tabhold/playwright/value';
import { TabholdError } from '@tabhold/protocol/errors';
import type { LinkNews, Place, RunSpec } from '@tabhold/protocol/executor/control';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { type ActiveRun, callingRun, outsideRuns } from '../active-run.ts';
import { core } from '../playwright.ts';
import { Dialogs } from './dialogs.ts';
import { BridgeDropped, type Closure, EngineClient } from './engine-client.ts';
import { renewKeptObjects } from './kept-objects.ts';
import { disownListeners, isFromScript, listen } from './listeners.ts';
import { adaptNewContexts } from './new-contexts.ts';
import { recoveryNotes, unrestorableOf } from './recovery-notes.ts';
import type { ServerNotes } from './server-notes.ts';
import { Setup } from './setup.ts';

const ENGINE_CHANGED = "had to reconnect, as the session's engine was changed";
const NOTICE_AFTER_MS = 1000;
const LOOK_FOR_TAB_EVERY_MS = 10;

export interface ConnectionParts {
  /** What scripts keep from run to run. */
  state: object;
  notes: ServerNotes;
  gate: Intercept;
  currentRun(): ActiveRun | null;
  warn(message: string): void;
  awaited(runId: string, lines: string[]): void;
  closed(closure: Closure): void;
}

interface Connected {
  engine: EngineClient;
  browser: Browser;
  context: BrowserContext;
}

/** Playwright's connection to the session. It is made again after each loss, with all that scripts had set up. */
export class BrowserConnection {
  /** Whether a script has listened for downloads over the latest bridge. */
  takesDownloads = false;
  readonly #contextSetup = new Setup<BrowserContext>();
  readonly #setupsByTarget = new Map<string, Setup<Page>>();
  /** By every page and context that a setup has been on. */
  readonly #setupsByOwner = new WeakMap<object, Setup>();
  readonly #dialogs: Dialogs;
  readonly #unrestorable = new Set<string>();
  #connecting: Promise<Connected> | null = null;
  /** The connect that is under way. */
  #attempt: { place: Place; giveUp: AbortController } | null = null;
  #latest: Connected | null = null;
  #restoring: Promise<unknown>[] = [];
  /** Why the next run needs a new bridge. Like a gap's `cause`, it completes "The executor …". */
  #unfit: string | null = null;
  /** A loss of the connection that no run has been told of yet. */
  #gap: { cause: string; lost: string[]; tabs?: string[] } | null = null;
  /** While the link is known to be down. */
  readonly #outage = new Pause();
  readonly #presence = new Presence();
  #person: LinkNews['person'];
  #awaitsCode = false;

  constructor(private readonly parts: ConnectionParts) {
    this.#dialogs = new Dialogs(() => (this.#person ? null : parts.currentRun()), parts.warn);
  }

  /** What was made over the latest bridge, which may have closed since. */
  get connected(): Connected | null {
    return this.#latest;
  }

  get linkUp(): boolean {
    return !this.#outage.over;
  }

  pageOf(targetId: string): Page | undefined {
    return this.#setupsByTarget.get(targetId)?.latestOwner;
  }

  /** Resolves when the run's tab has a page, with all that scripts had set put back. */
  async prepare(run: ActiveRun, waiting: (message: string) => void): Promise<void> {
    const { spec } = run;
    if (!spec.bridged) await this.#latest?.engine.closing();
    const open = this.#connecting && this.#latest?.engine;
    if (open && !open.closed && open.place !== spec.engine.place) this.#unfit ??= ENGINE_CHANGED;
    if (this.#unfit) this.replace(this.#unfit);
    // A cancelled run may have left a connect that waits for the code, which is what `--engine local` is there to spare.
    if (this.#attempt && this.#attempt.place !== spec.engine.place) {
      this.#attempt.giveUp.abort();
      await this.#connecting?.catch(() => {});
    }
    this.#connecting ??= this.#connect(spec);
    const restoring: Promise<unknown>[] = [];
    // A cancelled run leaves its waits to the next one. After a timeout something is hung, and no later run should wait.
    void run.halted.then((halt) => {
      if (halt.kind !== 'stopped') return;
      if (halt.reason === 'cancelled') this.#restoring.push(...restoring);
      else this.#attempt?.giveUp.abort();
    });
    const visibly = <T>(what: string, work: Promise<T>): Promise<T> => {
      // The daemon has said so if it is a person or the engine's code that the run waits for.
      const timer = setTimeout(
        () => this.#presence.takeOver.over || this.#awaitsCode || waiting(what),
        NOTICE_AFTER_MS,
      );
      return work.finally(() => clearTimeout(timer));
    };
    const { engine, context } = await visibly('Connecting to the browser.', this.#connecting);
    this.#forgetClosedTabs(spec.tabs);
    // A script may have called `removeAllListeners`.
    this.#watchContext(context);
    await visibly('Waiting for the current tab to answer.', this.#awaitTab(engine, run));
    restoring.push(...this.#restoring.splice(0));
    await visibly('Putting back what scripts had set up.', Promise.all(restoring));
    if (engine.closed) throw new BridgeDropped();
  }

  /** Closes the bridge, and with it the engine. The next run is told `why`, which completes "The executor …". */
  replace(why: string): void {
    this.#unfit = why;
    this.#latest?.engine.close();
    this.#unfit = null;
  }

  setLink({ up, person, awaitsCode = false }: LinkNews): void {
    this.#awaitsCode = awaitsCode;
    this.#outage.set(!up);
    if (person !== this.#person) this.#latest?.engine.request('setPerson', { person }).catch(() => {});
    this.#person = person;
    this.#presence.set(person);
    this.#dialogs.clearWay();
  }

  /** Says, once, what the last gap did. Pages that `state` holds are swapped for their successors. */
  takeRecoveryNotes(): string[] {
    const restored = [this.#contextSetup, ...this.#setupsByTarget.values()].map((setup) => setup.takeRestored());
    const gap = this.#gap;
    this.#gap = null;
    if (!gap) return [];
    const dead = renewKeptObjects(this.parts.state, (object) => this.#successorOf(object));
    const sameTabs = gap.tabs?.some((targetId) => this.#setupsByTarget.has(targetId)) ?? true;
    return recoveryNotes(gap.cause, restored, [...dead, ...gap.lost], sameTabs);
  }

  /** Returns what the call must wait for, if anything. */
  beforeCall(call: PlaywrightCall, run: ActiveRun | undefined): Promise<unknown> | undefined {
    const held = this.#presence.holds(call.type);
    if (held) return held.then(() => this.beforeCall(call, run));
    const unrestorable = unrestorableOf(call.method);
    if (unrestorable) this.#unrestorable.add(unrestorable);
    // A route's handler answers for any page, whichever the script is working on.
    if (call.page && !/Route|Request|Response/.test(call.type)) run?.use(call.page);
    if (call.page && run?.going && call.type !== 'Dialog' && !this.#person) {
      run.touchedPages.add(call.page);
      outsideRuns(() => call.page && this.#dialogs.clearFrom(call.page));
    }
    // What an engine in the browser was sent cannot be taken back in an outage. So until that ends, calls wait here.
    return this.#latest?.engine.place === 'browser' ? this.#outage.over : undefined;
  }

  async #connect(spec: RunSpec): Promise<Connected> {
    this.#attempt = { place: spec.engine.place, giveUp: new AbortController() };
    try {
      return await this.#open(spec, this.#attempt.giveUp.signal);
    } catch (thrown) {
      this.#connecting = null;
      throw thrown;
    } finally {
      this.#attempt = null;
    }
  }

  async #open(
    { engine: where, waitForTabMs, tabs, proxy, mostSentBytes }: RunSpec,
    signal: AbortSignal,
  ): Promise<Connected> {
    const { gate: intercept, notes } = this.parts;
    const engine: EngineClient = await EngineClient.open(where, {
      proxy,
      mostSentBytes,
      intercept,
      signal,
      note: this.#hear,
      closed: (closure) => engine === this.#latest?.engine && this.#closed(closure),
    });
    try {
      const greeting = { waitForTabMs, selectors: selectorOptions(core), ...notes.about(tabs) };
      const { browser, context } = await engine.connect(greeting);
      this.#latest = { engine, browser, context };
      context.setDefaultTimeout(0);
      adaptNewContexts(browser);
      this.#adopt(context, this.#contextSetup);
      this.#watchContext(context);
      for (const page of context.pages()) this.#adoptPage(page);
      return this.#latest;
    } catch (thrown) {
      if (engine.closed) throw new BridgeDropped((thrown as Error).message);
      engine.close();
      throw thrown;
    }
  }

  readonly #hear = (note: Note): void => {
    if (note.type === 'detached') this.#setupsByTarget.get(note.targetId)?.takeOff();
    else if (note.type === 'print') console.log(...(decodeValue(note.values) as unknown[]));
    else if (note.type === 'warning') this.parts.warn(note.message);
    else if (note.type === 'awaited') this.parts.awaited(note.run, note.lines);
    else this.parts.notes.take(note);
  };

  #closed(closure: Closure): void {
    if (!closure.deliberate) this.parts.closed(closure);
    if (this.#contextSetup.owner) {
      const byScript = 'was disconnected by a script that closed `browser` or `context`';
      const dropped = `lost its connection to the browser (${closure.reason || 'the daemon went away'})`;
      const cause = closure.deliberate ? (this.#unfit ?? byScript) : dropped;
      const lost = [...new Set([...(this.#gap?.lost ?? []), ...this.#unrestorable])];
      this.#gap = { cause, lost, tabs: this.#gap?.tabs ?? [...this.#setupsByTarget.keys()] };
    }
    for (const setup of [this.#contextSetup, ...this.#setupsByTarget.values()]) setup.takeOff(true);
    this.#unrestorable.clear();
    this.takesDownloads = false;
    this.#connecting = null;
    this.#restoring = [];
    this.#unfit = null;
  }

  #watchContext(context: BrowserContext): void {
    listen(context, 'page', this.#adoptPage);
    listen(context, 'dialog', this.#dialogs.opened);
    listen(context, 'dialogclosed', this.#dialogs.closed);
  }

  readonly #adoptPage = (page: Page): void => {
    if (page.context() !== this.#contextSetup.owner || page.isClosed()) return;
    const targetId = this.#latest?.engine.targetIdOf(page) ?? '';
    const setup = this.#setupsByTarget.get(targetId) ?? new Setup<Page>();
    if (this.#setupsByTarget.has(targetId)) this.#gap ??= { cause: 'lost its CDP session on a tab', lost: [] };
    this.#setupsByTarget.set(targetId, setup);
    this.#adopt(page, setup);
    listen(page, 'popup', (popup: Page) => {
      const run = this.parts.currentRun();
      if (run?.usedPages.includes(page)) run.use(popup);
    });
    listen(page, 'crash', () => {
      this.#unfit = 'had to reconnect, as a tab crashed';
    });
  };

  #adopt(owner: Owner, setup: Setup): void {
    this.#setupsByOwner.set(owner, setup);
    disownListeners(owner);
    listen(owner, 'newListener', (event: string, listener: Listener) => this.#listenerAdded(owner, event, listener));
    const failed = (what: string, error: Error): void => this.parts.warn(`Not restored: ${what} (${error.message}).`);
    this.#restoring.push(outsideRuns(() => setup.putOn(owner, failed)));
  }

  #listenerAdded(owner: Owner, event: string, listener: Listener): void {
    if (!isFromScript(listener)) return;
    this.takesDownloads ||= event === 'download';
    if (event === 'download') outsideRuns(() => this.#latest?.engine.request('enableDownloads', {}).catch(() => {}));
    if (event === 'dialog') this.#dialogs.offer(owner, listener);
    const run = callingRun();
    if (!run?.going) return;
    const emitter = emitterOf(owner);
    if (isWaiter(listener)) run.whenSilenced(() => emitter.removeListener(event, listener));
    else run.listening.push(() => emitter.listeners(event).includes(listener));
  }

  async #awaitTab(engine: EngineClient, run: ActiveRun): Promise<void> {
    const { tab, waitForTabMs } = run.spec;
    const hasPage = (): boolean => Boolean(this.#setupsByTarget.get(tab)?.owner);
    if (hasPage()) return;
    const checkTab = async (attach: boolean): Promise<void> => {
      const found = await engine.request('findTab', { targetId: tab, attach });
      if (found === 'gone') throw tabGone('The current tab has closed. The script did not run.');
    };
    if (this.pageOf(tab)?.context() === this.#contextSetup.owner) await checkTab(true);
    const since = performance.now();
    while (!hasPage() && run.going) {
      if (engine.closed) throw new BridgeDropped();
      if (performance.now() - since > waitForTabMs) throw await checkTab(false).then(tabSilent);
      await sleep(LOOK_FOR_TAB_EVERY_MS);
    }
  }

  #forgetClosedTabs(openTabs: string[]): void {
    for (const [targetId, setup] of this.#setupsByTarget) {
      if (!setup.owner && !openTabs.includes(targetId)) this.#setupsByTarget.delete(targetId);
    }
  }

  #successorOf(object: object): object | undefined {
    if (identify(object)?.type === 'Browser') return this.#latest?.browser;
    return this.#setupsByOwner.get(object)?.owner;
  }
}

export function tabGone(message: string): TabholdError {
  return new TabholdError('tab_gone', message, {
    fix: 'Open one with `tabhold tab new`, or choose another with `tabhold tab select <tab>`.',
  });
}

function tabSilent(): TabholdError {
  return new TabholdError('browser_unavailable', 'The current tab does not answer. The script did not run.', {
    fix: 'See why with `tabhold tab list`, or go on in another with `tabhold tab new`.',
  });
}
