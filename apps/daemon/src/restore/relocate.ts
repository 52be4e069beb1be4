/**
 * Puts a session on another browser, for a restore or a move. At every moment it is whole in the place that is stored,
 * and the other place is stored as a leftover.
 *
 * 1. Its clients are held and its pages kept still, and its logins are packed.
 * 2. A stand-in gets the context, the logins and blank tabs there. A failure up to here changes nothing.
 * 3. The two trade places, which closes the clients. The old pages are frozen, and the new place is stored.
 * 4. The settings are put in force, and only then are the tabs loaded. If the browser is lost, the two trade back.
 * 5. The stand-in is left with the place that is not needed, which is cleared away.
 */

import type { Restoration } from '@tabhold/protocol/api/restore';
import type { Browser } from '../browsers/browser.ts';
import type { Browsers } from '../browsers/browsers.ts';
import { unavailableError } from '../browsers/verdicts.ts';
import type { Logins } from '../logins/logins.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { SessionOptions } from '../store/records.ts';
import { describeRestoration, NEVER_RESTORED } from './describe.ts';
import { finishTabs, thawTabs } from './due-tabs.ts';
import { type Luggage, packFromBrowser, packFromStore, wouldLose } from './luggage.ts';
import { type Furnished, furnish, openStandIn } from './stand-in.ts';
import { StillPages } from './still-pages.ts';

const MOST_ATTEMPTS = 3;

export interface Plan {
  cause: string;
  signal: AbortSignal;
  /** Goes on although something cannot be taken along. */
  force?: boolean;
  /** Changes what was packed. */
  repack?(packed: Luggage): Luggage | Promise<Luggage>;
  /** Leaves the tabs due, as the session is only passing through. */
  passing?: boolean;
}

export interface Relocated {
  restoration: Restoration;
  notices: string[];
}

export interface RelocationParts {
  sessions: Sessions;
  browsers: Browsers;
  logins: Logins;
}

type Copy = Furnished & { standIn: Session; luggage: Luggage };

export class Relocation {
  #still: StillPages | undefined;
  #standIn: Session | undefined;

  constructor(
    private readonly session: Session,
    private readonly to: Browser,
    private readonly plan: Plan,
    private readonly parts: RelocationParts,
  ) {}

  /** `options` are stored with the new place. */
  async run(options: Partial<SessionOptions>): Promise<Relocated> {
    const { session, parts } = this;
    await parts.sessions.leftovers.makeRoom(session, this.to);
    const arriving = session.excludingClients(() => parts.logins.whileMoving(session, () => this.#arrive(options)));
    await Promise.allSettled([arriving]);
    parts.sessions.emit('moved', session);
    if (this.#standIn?.browser === this.to) this.#still?.release();
    const leftBehind = await this.#dismiss().finally(() => this.#still?.release());
    const { restoration, notices } = await arriving;
    return { restoration, notices: [...notices, ...leftBehind] };
  }

  async #arrive(options: Partial<SessionOptions>): Promise<Relocated> {
    const { session, plan } = this;
    const { browser: from, contextId, record } = session;
    const before = { options: record.options, warnings: record.warnings };
    const copy = await session.holdingClients(async () => {
      const made = await this.#copy();
      plan.signal.throwIfAborted();
      session.checkOpen();
      for (const tabId of this.#still?.ownTabIds() ?? []) session.book.setDue(tabId, { due: 'thaw' });
      session.tradePlaces(made.standIn);
      return made;
    });
    const outcome = (troubles?: Map<string, string>): Relocated =>
      describe(copy, { cause: plan.cause, fromBrowserId: from.id, hadProfile: contextId === null }, troubles);
    try {
      const still = this.#still;
      if (still) await from.patiently(() => still.retire());
      session.settle(copy.standIn, { options: { ...session.options, ...options }, warnings: outcome().notices });
      const relocated = outcome(plan.passing ? undefined : await this.#load());
      session.checkOpen();
      session.update({ warnings: relocated.notices });
      session.report('session.restored', relocated.restoration);
      return relocated;
    } catch (error) {
      session.tradePlaces(copy.standIn);
      session.settleIfPossible(copy.standIn, before);
      this.#still?.release();
      if (from.state === 'ready') await thawTabs(session).catch(() => {});
      session.checkOpen();
      throw error;
    }
  }

  /** The answer to a slow request can still set a cookie. Then the pages take it in, and the copy is made again. */
  async #copy(): Promise<Copy> {
    const { session, plan, parts } = this;
    const { browser: from } = session;
    const still = from.state === 'ready' ? new StillPages(session, await session.ready()) : undefined;
    this.#still = still;
    for (let attempt = 1; ; attempt++) {
      const { packed, cookies } = still
        ? await from.patiently(() => this.#pack(still))
        : { packed: packFromStore(session, parts.logins), cookies: undefined };
      const luggage = (await plan.repack?.(packed)) ?? packed;
      this.#checkWhole(luggage);
      const standIn = await openStandIn(session, this.to, luggage, parts.sessions.all());
      this.#standIn = standIn;
      const copy = { ...(await furnish(standIn, luggage, parts.logins)), standIn, luggage };
      const isFinal = !still || cookies === (await from.patiently(() => still.cookies()));
      if (!isFinal && attempt === MOST_ATTEMPTS) luggage.lost.push('the latest values of cookies that keep changing');
      this.#checkWhole(luggage);
      if (isFinal || attempt === MOST_ATTEMPTS) return copy;
      still.resumeScripts();
      await this.#dismiss();
    }
  }

  /** A browser that is gone has nothing left to lose. */
  #checkWhole(luggage: Luggage): void {
    if (luggage.lost.length > 0 && !this.plan.force && this.session.browser.state !== 'gone') throw wouldLose(luggage);
  }

  async #pack(still: StillPages): Promise<{ packed: Luggage; cookies: string }> {
    const { session, parts } = this;
    const pack = async (): Promise<{ packed: Luggage; cookies: string }> => {
      const [cookies, packed] = await Promise.all([still.cookies(), packFromBrowser(session, parts.logins)]);
      return { packed, cookies };
    };
    await still.holdRequests();
    // An extension can read storage only through the pages themselves.
    if (session.browser.record.source.kind !== 'extension') {
      await still.pauseScripts();
      const paused = await pack();
      if (paused.packed.lost.length === 0) return paused;
      // A page that was paused in the middle of a transaction keeps its database locked.
      still.resumeScripts();
    }
    const running = await pack();
    await still.pauseScripts();
    return running;
  }

  /** A page that brings the browser down only looks like one that failed to load. */
  async #load(): Promise<Map<string, string>> {
    const { session, to } = this;
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      const broker = await to.ready();
      const loading = to.patiently(() => finishTabs(session));
      await Promise.allSettled([loading]);
      if ((await to.ready()) === broker) return loading;
    }
    throw unavailableError('The link to the new browser kept dropping while the tabs were loading.', 'Try again.');
  }

  /** Resolves to notices. */
  async #dismiss(): Promise<string[]> {
    const standIn = this.#standIn;
    this.#standIn = undefined;
    if (!standIn) return [];
    const fate = await this.parts.sessions.leftovers.clear(standIn, standIn.leftover(), { wait: false });
    const notices = await this.parts.browsers.releaseIfUnused(standIn.browser);
    return fate ? [`Its tabs in the former browser ${fate}`, ...notices] : notices;
  }
}

function describe(
  { luggage, tabs, logins, isolated, hasCurrentTab }: Copy,
  { hadProfile, ...origin }: Pick<Restoration, 'cause' | 'fromBrowserId'> & { hadProfile: boolean },
  troubles?: Map<string, string>,
): Relocated {
  const takenAt = luggage.logins?.takenAt;
  const restoration: Restoration = {
    ...origin,
    isolated,
    tabs: tabs.map((tab) => ({ ...tab, trouble: tab.trouble ?? troubles?.get(tab.targetId) ?? null })),
    logins,
    checkpointAgeMs: takenAt === undefined ? null : Date.now() - takenAt,
    lost: [...NEVER_RESTORED, ...luggage.lost],
  };
  const lines = describeRestoration(restoration, { hadProfile, hasCurrentTab });
  return { restoration, notices: [...lines, ...luggage.notices] };
}
