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
import type { LinkNews, RunSpec } from '@tabhold/protocol/executor/control';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { type ActiveRun, callingRun, outsideRuns } from '../active-run.ts';
import { core } from '../playwright.ts';
import { Dialogs } from './dialogs.ts';
import { BridgeDropped, type Closure, EngineClient, type Place } from './engine-client.ts';
import { holdsOnlyData, renewKeptObjects } from './kept-objects.ts';
import { disownListeners, isFromScript, listen } from './listeners.ts';
import { adaptNewContexts } from './new-contexts.ts';
import { recoveryNotes } from './recovery-notes.ts';
import type { ServerNotes } from './server-notes.ts';
import { Setup } from './setup.ts';
import { Ties } from './ties.ts';

/** The cause of a gap that loses nothing, and so needs no warning. */
const UNNOTICED = 'moved to the engine in the browser';
const NOTICE_AFTER_MS = 1000;
const LOOK_FOR_TAB_EVERY_MS = 10;

export interface ConnectionParts {
  /** What scripts keep from run to run. */
  state: object;
  artifactsFolder: string;
  notes: ServerNotes;
  gate: Intercept;
  currentRun(): ActiveRun | null;
  warn(message: string): void;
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
  #ties = new Ties();
  #connecting: Promise<Connected> | null = null;
  /** Gives up the connect that is under way. */
  #giveUp: AbortController | null = null;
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
    this.#unfit ??= await this.#reasonToMove(spec);
    if (this.#unfit) this.replace(this.#unfit);
    this.#connecting ??= this.#connect(spec);
    const restoring: Promise<unknown>[] = [];
    // A cancelled run leaves its waits to the next one. After a timeout something is hung, and no later run should wait.
    void run.halted.then((halt) => {
      if (halt.kind !== 'stopped') return;
      if (halt.reason === 'cancelled') this.#restoring.push(...restoring);
      else this.#giveUp?.abort();
    });
    const visibly = <T>(what: string, work: Promise<T>): Promise<T> => {
      // During a take-over it is the person that the run waits for, as the daemon has said.
      const timer = setTimeout(() => this.#presence.takeOver.over || waiting(what), NOTICE_AFTER_MS);
      return work.finally(() => clearTimeout(timer));
    };
    const target = spec.engine.url ? 'the engine in the browser, once its code is there' : 'the browser';
    const { engine, context } = await visibly(`Connecting to ${target}.`, this.#connecting);
    this.#forgetClosedTabs(spec.tabs);
    // A script may have called `removeAllListeners`.
    this.#watchContext(context);
    await visibly('Waiting for the current tab to answer.', this.#awaitTab(engine, run));
    restoring.push(...this.#restoring.splice(0));
    await visibly('Putting back what scripts had set up.', Promise.all(restoring));
    if (engine.closed) throw new BridgeDropped();
  }

  /** Closes the bridge, and with it any engine. The next run is told `why`, which completes "The executor …". */
  replace(why: string): void {
    this.#unfit = why;
    this.#latest?.engine.close();
    this.#unfit = null;
  }

  setLink({ up, person }: LinkNews): void {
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
    if (!gap || gap.cause === UNNOTICED) return [];
    const dead = renewKeptObjects(this.parts.state, (object) => this.#successorOf(object));
    const sameTabs = gap.tabs?.some((targetId) => this.#setupsByTarget.has(targetId)) ?? true;
    return recoveryNotes(gap.cause, restored, [...dead, ...gap.lost], sameTabs);
  }

  /** Returns what the call must wait for, if anything. */
  beforeCall(call: PlaywrightCall, run: ActiveRun | undefined): Promise<unknown> | undefined {
    const held = this.#presence.holds(call.type);
    if (held) return held.then(() => this.beforeCall(call, run));
    this.#ties.called(call);
    if (call.page && run?.going && call.type !== 'Dialog' && !this.#person) {
      run.touchedPages.add(call.page);
      outsideRuns(() => call.page && this.#dialogs.clearFrom(call.page));
    }
    // What an engine has been sent cannot be taken back in an outage. So until it ends, calls wait here instead.
    return this.#latest?.engine.place === 'browser' ? this.#outage.over : undefined;
  }

  /** By itself the executor moves only when no script could tell. */
  async #reasonToMove({ engine: wanted }: RunSpec): Promise<string | null> {
    const engine = this.#latest?.engine;
    if (!engine || engine.closed || engine.place === (wanted.url ? 'browser' : 'local')) return null;
    if (wanted.required) return "had to reconnect, as the session's engine was changed";
    const isTied = this.#ties.any || engine.busy || this.#dialogs.anyOpen || !holdsOnlyData(this.parts.state);
    if (isTied || !wanted.url) return null;
    return (await engine.request('holdsRefs', {})) ? null : UNNOTICED;
  }

  async #connect(spec: RunSpec): Promise<Connected> {
    const { url, required } = spec.engine;
    this.#giveUp = new AbortController();
    const { signal } = this.#giveUp;
    try {
      if (!url) return await this.#connectTo(spec.cdpUrl, 'local', spec, signal);
      return await this.#connectTo(url, 'browser', spec, signal).catch(async (thrown: Error) => {
        if (required || signal.aborted) throw thrown;
        const connected = await this.#connectTo(spec.cdpUrl, 'local', spec, signal);
        this.parts.warn(`The engine in the browser did not start (${thrown.message}), so scripts use the local one.`);
        this.#ties.add();
        return connected;
      });
    } catch (thrown) {
      this.#connecting = null;
      throw thrown;
    } finally {
      this.#giveUp = null;
    }
  }

  async #connectTo(
    url: string,
    place: Place,
    { waitForTabMs, tabs, proxy }: RunSpec,
    signal: AbortSignal,
  ): Promise<Connected> {
    const { artifactsFolder: folder, gate: intercept, notes } = this.parts;
    const engine: EngineClient = await EngineClient.open(url, place, {
      folder,
      proxy,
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
      adaptNewContexts(browser, place);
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
    else this.parts.notes.take(note);
  };

  #closed(closure: Closure): void {
    if (!closure.deliberate) this.parts.closed(closure);
    if (this.#contextSetup.owner) {
      const byScript = 'was disconnected by a script that closed `browser` or `context`';
      const dropped = `lost its connection to the browser (${closure.reason || 'the daemon went away'})`;
      const cause = closure.deliberate ? (this.#unfit ?? byScript) : dropped;
      const lost = [...new Set([...(this.#gap?.lost ?? []), ...this.#ties.unrestorable])];
      this.#gap = { cause, lost, tabs: this.#gap?.tabs ?? [...this.#setupsByTarget.keys()] };
    }
    for (const setup of [this.#contextSetup, ...this.#setupsByTarget.values()]) setup.takeOff(true);
    this.#ties = new Ties();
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
    if (!isWaiter(listener)) this.#ties.add();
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
