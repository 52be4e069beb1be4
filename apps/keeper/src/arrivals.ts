import type { Terms } from '@tabhold/broker/own-contexts';
import { heirOf } from '@tabhold/broker/ownership';
import { PLAIN_LOAD_SCRIPT } from '@tabhold/broker/plain-loads';
import { isSharedWorker, isTab } from '@tabhold/protocol/cdp/targets';
import type { EventParams, TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Attachment, Attachments, LaneEnd } from './attachments.ts';
import type { Binding } from './binding.ts';
import type { Ownership } from './ownership.ts';
import type { Releases } from './releases.ts';

type Attached = EventParams<'Target.attachedToTarget'>;

export interface ArrivalParts {
  browser: Pick<Binding, 'post'>;
  sessions: Pick<Attachments, 'get'>;
  ownership: Pick<Ownership, 'isOpened'>;
  releases: Pick<Releases, 'passOver'>;
}

/** A paused target on its way to an engine. */
interface Arrival {
  home: Attachment;
  session: Attachment;
  event: Attached;
  /** The attachers of the guards that have yet to let it go. */
  awaited: string[];
}

/**
 * Hands each engine the new tabs and workers of its own contexts, and the popups of its session's tabs. The broker comes
 * to the same decision when it hears of them, and its announcement is dropped.
 */
export class Arrivals {
  /** By each engine's browser-level CDP session. */
  readonly #termsByHome = new Map<Attachment, Terms>();
  readonly #arrivals = new Set<Arrival>();

  constructor(private readonly parts: ArrivalParts) {}

  setTerms(home: Attachment, terms: Terms): void {
    this.#termsByHome.set(home, terms);
    this.advance();
  }

  termsOf(lane: LaneEnd): (Terms & { home: string }) | undefined {
    for (const [home, terms] of this.#termsByHome) if (home.lane === lane) return { ...terms, home: home.id };
    return undefined;
  }

  /** Takes each new CDP session. Call `advance` once the broker has been sent its event. */
  attached(session: Attachment, read: () => Attached): void {
    const { parent, starting, top } = session;
    if (!starting || !top || !parent || parent.top) return;
    let isUnwanted = false;
    for (const [home, { attacher, guards, fellows }] of this.#termsByHome) {
      const by = this.#inherits(home.lane, top);
      if (!by || !attacher) continue;
      if (parent.id === attacher) {
        home.lane.shortCut?.tabs.reserve(session.id);
        return void this.#arrivals.add({ home, session, event: read(), awaited: guards });
      }
      isUnwanted = !guards.includes(parent.id) && (by === 'context' || !fellows.includes(parent.id));
    }
    if (isUnwanted) this.parts.releases.passOver(session);
  }

  /** Call while it is still among its parent's children. */
  ending(session: Attachment): void {
    this.#termsByHome.delete(session);
    for (const arrival of this.#arrivals)
      if (arrival.session === session || arrival.home === session) this.#arrivals.delete(arrival);
    this.advance();
  }

  /** Hands over the targets that the guards have let go. */
  advance(): void {
    for (const arrival of this.#arrivals) {
      const { home, session } = arrival;
      const terms = this.#termsByHome.get(home);
      arrival.awaited = arrival.awaited.filter((id) => terms?.guards.includes(id) && !this.#hasLetGo(id, session));
      if (arrival.awaited.length > 0) continue;
      this.#arrivals.delete(arrival);
      // The tab may load before its monitor is there to do this.
      if (isTab(arrival.event.targetInfo))
        this.parts.browser.post('Page.addScriptToEvaluateOnNewDocument', PLAIN_LOAD_SCRIPT, session.id);
      home.lane.shortCut?.tabs.announce(arrival.event);
    }
  }

  #inherits({ open, shortCut }: LaneEnd, target: TargetInfo): 'context' | 'opener' | null {
    if (!open || !shortCut || shortCut.isStopped) return null;
    const ofContext = (id: string | undefined): 'context' | null => (shortCut.contexts.has(id) ? 'context' : null);
    if (isSharedWorker(target)) return ofContext(target.browserContextId);
    // A tab that the engine has and that a session owns is its own session's.
    const isOurs = (id: string): boolean => shortCut.tabs.has(id) && this.parts.ownership.isOpened(id) !== undefined;
    return heirOf<'context' | 'opener'>(target, { ofContext, ofTab: (id) => (isOurs(id) ? 'opener' : null) });
  }

  #hasLetGo(attacherId: string, { targetId }: Attachment): boolean {
    const children = this.parts.sessions.get(attacherId)?.children ?? [];
    return [...children].some((child) => child.targetId === targetId && !child.starting);
  }
}
