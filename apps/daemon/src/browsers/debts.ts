/**
 * A browser that we made runs on, and may be billed, until it is released. That is a debt. What stores it is the
 * browser's record, which is written before the browser is made and deleted once the debt is settled. So a later daemon
 * finds the debt as a record that no session uses, or whose browser is gone.
 */

import type { ReleaseRequest, ReleaseResult, Unreleased } from '@tabhold/protocol/api/status';
import { CloseCode } from '@tabhold/protocol/close-codes';
import { TabholdError } from '@tabhold/protocol/errors';
import pTimeout from 'p-timeout';
import type { Events } from '../store/events.ts';
import type { Browser } from './browser.ts';
import { BROWSER_GONE } from './verdicts.ts';

const DEBT = 'debt';
const SHORTEST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
/** Leaves the daemon's other parts their share of the time that it has to stop. */
const STOP_PATIENCE_MS = 5000;
const UNUSED = { code: CloseCode.sessionEnded, reason: 'the browser has no session left' };

/** Written when a release first fails. */
interface Stored {
  since: number;
  cause: string;
  forgotten?: boolean;
}

interface Debt {
  browser: Browser;
  since: number;
  /** Resolves to notices. */
  trying: Promise<string[]> | null;
  next: { at: number; timer: NodeJS.Timeout } | null;
}

interface DebtsParts {
  events: Pick<Events, 'record'>;
  /** A browser in use that a late release of this one might end. */
  endangered(browser: Browser): Browser | undefined;
  settled(browser: Browser): void;
}

/** Releases browsers, and goes on trying until that has worked or the user gives it up. */
export class Debts {
  readonly #debtsById = new Map<string, Debt>();
  #stopped = false;

  constructor(private readonly parts: DebtsParts) {}

  has(browserId: string): boolean {
    return this.#debtsById.has(browserId);
  }

  browsers(): Browser[] {
    return [...this.#debtsById.values()].map(({ browser }) => browser);
  }

  /** A daemon that left for being idle could not try again. */
  busy(): boolean {
    return this.#debtsById.size > 0;
  }

  views(): Unreleased[] {
    return this.#owed().map(({ browser, since, next }) => ({
      id: browser.id,
      endpoint: browser.view().endpoint,
      overdueMs: Date.now() - since,
      cause: storedOf(browser)?.cause ?? null,
      nextTryMs: next && Math.max(0, next.at - Date.now()),
    }));
  }

  /** Closes its link and releases it. Never rejects: it resolves to notices, which may hold what no event should. */
  pay(browser: Browser): Promise<string[]> {
    return this.#try(browser, { mayEndanger: !storedOf(browser) });
  }

  /** For the user, who may know better than we do what a release command ends. */
  async settle({ id, forget }: ReleaseRequest): Promise<ReleaseResult> {
    const browsers = this.#owed().flatMap(({ browser }) => (id === undefined || id === browser.id ? browser : []));
    const fix = '`tabhold status` lists the browsers that are not released.';
    if (forget && id === undefined) throw new TabholdError('usage', 'Say which browser to forget.', { fix });
    if (id !== undefined && browsers.length === 0)
      throw new TabholdError('usage', 'No browser of that id waits to be released.', { fix });
    const tries = browsers.map(async (browser) => {
      if (forget) {
        await this.#debtsById.get(browser.id)?.trying;
        if (!this.has(browser.id)) return [];
        browser.memory.write(DEBT, { ...storedOf(browser), forgotten: true });
      }
      return this.#try(browser, { mayEndanger: id !== undefined });
    });
    const notices = (await Promise.all(tries)).flat();
    return { settled: browsers.flatMap(({ id }) => (this.has(id) ? [] : id)), notices };
  }

  /** Tries each once more, for a short while. Resolves to a notice for each that is left to the next daemon. */
  async stop(): Promise<string[]> {
    this.#stopped = true;
    const tries = Promise.all(this.browsers().map((browser) => this.pay(browser)));
    await pTimeout(tries, { milliseconds: STOP_PATIENCE_MS, message: false });
    return this.views().map(
      ({ id, endpoint }) =>
        `Browser ${id} (${endpoint}) may still be running. The next daemon goes on trying to release it.`,
    );
  }

  #owed(): Debt[] {
    return [...this.#debtsById.values()].filter(({ browser }) => browser.needsRelease);
  }

  #try(browser: Browser, { mayEndanger }: { mayEndanger: boolean }): Promise<string[]> {
    const since = storedOf(browser)?.since ?? Date.now();
    const debt = this.#debtsById.get(browser.id) ?? { browser, since, trying: null, next: null };
    this.#debtsById.set(browser.id, debt);
    clearTimeout(debt.next?.timer);
    debt.next = null;
    debt.trying ??= this.#release(browser, mayEndanger).then(
      () => this.#settled(debt),
      (thrown: unknown) => this.#failed(debt, TabholdError.from(thrown)),
    );
    return debt.trying;
  }

  async #release(browser: Browser, mayEndanger: boolean): Promise<void> {
    // A browser that has just gone says so to its listeners first.
    await Promise.resolve();
    if (storedOf(browser)?.forgotten) return;
    const other = mayEndanger ? undefined : this.parts.endangered(browser);
    if (other) {
      throw new TabholdError(
        'conflict',
        `Its release waits for browser ${other.id}, which the same command might end.`,
        {
          fix: `If it would not, run \`tabhold release ${browser.id}\`.`,
        },
      );
    }
    await browser.close({ release: true, closeReason: browser.record.goneCause === null ? UNUSED : BROWSER_GONE });
  }

  #settled({ browser, since }: Debt): string[] {
    this.#debtsById.delete(browser.id);
    const stored = storedOf(browser);
    if (stored?.cause) {
      const type = stored.forgotten ? 'browser.forgotten' : 'browser.released';
      this.parts.events.record(type, { browserId: browser.id, overdueMs: Date.now() - since });
      browser.memory.write(DEBT, stored.forgotten ? { forgotten: true } : null);
    }
    this.parts.settled(browser);
    return [];
  }

  #failed(debt: Debt, error: TabholdError): string[] {
    const { browser, since } = debt;
    const { message: cause } = error;
    if (cause !== storedOf(browser)?.cause)
      this.parts.events.record('browser.release_failed', { browserId: browser.id, cause });
    browser.memory.write(DEBT, { since, cause } satisfies Stored);
    debt.trying = null;
    // A host may ban an address whose logins it has refused a few times.
    const wanted = error.code === 'endpoint_forbidden' ? LONGEST_WAIT_MS : (Date.now() - since) / 4;
    const wait = Math.round(Math.min(Math.max(wanted, SHORTEST_WAIT_MS), LONGEST_WAIT_MS));
    if (!this.#stopped) debt.next = { at: Date.now() + wait, timer: setTimeout(() => this.pay(browser), wait) };
    const { message, fix } = error.toJSON();
    return [
      `Browser ${browser.id} may still be running, so tabhold goes on trying to release it. ${message}${fix ? `\n${fix}` : ''}`,
    ];
  }
}

function storedOf({ memory }: Browser): Partial<Stored> | undefined {
  return memory.read<Partial<Stored>>(DEBT);
}
