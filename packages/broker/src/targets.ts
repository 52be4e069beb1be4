import { isSharedWorker, isTab, isWebTab, mayServe } from '@tabhold/protocol/cdp/targets';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Effects } from './effects.ts';
import { heirOf } from './ownership.ts';
import type { BrokerState, Creation, Next, Session, Target, Undecided, Viewer } from './state.ts';
import type { Steps } from './steps.ts';

export interface TargetObserver {
  /** A target appeared, or its details or its owner changed. */
  changed(target: Target): void;
  destroyed(target: Target): void;
  /** Asked of a new tab with no owner and no opener: the tab in which a link to it was followed, if any. */
  sourceOf(tab: Target): Target | undefined;
}

/** What sessions own. A link that acts inside the browser leaves everything else alone. */
export interface Claims {
  tabs: ReadonlyMap<string, { sessionId: string; label: string; opened: boolean }>;
  contexts: ReadonlySet<string>;
  /** Some session sees every web tab. */
  allTabs: boolean;
}

/** The browser's targets, who owns each, and who may see it. */
export class Targets {
  constructor(
    private readonly state: BrokerState['targets'],
    private readonly steps: Pick<Steps, 'keep'>,
    private readonly effects: Pick<Effects, 'tabBound' | 'tabChanged' | 'tabGone' | 'claimsChanged'>,
    private readonly observer: TargetObserver,
  ) {}

  get(targetId: string): Target | undefined {
    return this.state.targetsById.get(targetId);
  }

  /** The target whose own frame this is. */
  ofFrame(frameId: string): Target | undefined {
    return this.get(frameId) ?? this.all().find(({ mainFrameId }) => mainFrameId === frameId);
  }

  all(): Target[] {
    return [...this.state.targetsById.values()];
  }

  session(id: string): Session | undefined {
    return this.state.sessionsById.get(id);
  }

  addSession({ id, label, contextId, options, tabs }: Session): void {
    const bound = new Map([...tabs].map(([targetId, { opened }]) => [targetId, { opened }]));
    this.state.sessionsById.set(id, { id, label, contextId, options: { ...options }, tabs: bound });
    this.effects.claimsChanged();
  }

  /** What it leaves open belongs to nobody. */
  removeSession(id: string): void {
    this.state.sessionsById.delete(id);
    for (const target of this.all()) {
      target.users.delete(id);
      if (target.owner?.id === id) this.assign(target, null, false);
    }
    this.effects.claimsChanged();
  }

  /** Takes in a target that the browser reports. `next` runs once it is known whose it is. */
  note(info: TargetInfo, next?: Next<Target>): void {
    // One browser's malformed target must not spoil the lists that hold every browser's.
    for (const field of ['targetId', 'type', 'url', 'title'] as const) {
      if (typeof info[field] !== 'string') info[field] = '';
    }
    const known = this.get(info.targetId);
    let undecided = this.state.undecidedById.get(info.targetId);
    const maker = this.state.makersByContextId.get(info.browserContextId ?? '');
    const target = known ??
      undecided?.target ?? {
        info,
        owner: null,
        maker,
        users: new Set(),
        stalled: false,
        crashed: false,
        challenge: null,
      };
    target.info = info;
    if (known?.owner) this.effects.tabChanged(known.owner, info);
    if (known) this.#announce(known);
    else undecided ??= this.#decide(target);
    if (!undecided) next?.(target);
    else if (next) undecided.waiting.push(this.steps.keep(next));
  }

  remove(targetId: string): void {
    this.state.undecidedById.delete(targetId);
    const target = this.get(targetId);
    if (!target) return;
    this.state.targetsById.delete(targetId);
    this.state.workers.delete(target);
    this.observer.destroyed(target);
    if (target.owner) this.#unbind(target.owner, targetId, 'the tab was closed');
  }

  adopt(sessionId: string, tab: Target): void {
    this.assign(tab, this.session(sessionId) ?? null, false);
  }

  /** Takes a tab out of its session, and leaves it open. */
  release(sessionId: string, targetId: string): void {
    const target = this.get(targetId);
    if (this.session(sessionId)?.tabs.delete(targetId)) this.effects.claimsChanged();
    if (target?.owner?.id === sessionId) this.assign(target, null, false);
  }

  /** The first listing is complete: a bound tab that it lacks was closed while nobody was watching. */
  listed(): void {
    for (const session of this.state.sessionsById.values()) {
      for (const targetId of session.tabs.keys()) {
        if (!this.get(targetId)) this.#unbind(session, targetId, 'the tab was closed while the link was down');
      }
    }
    // The listing has no order, so a popup may have come before its opener.
    for (let found = true; found; ) {
      found = false;
      for (const target of this.all()) {
        const owner = target.owner ? null : this.#heirOf(target.info);
        if (owner) this.assign(target, owner, true);
        found ||= owner !== null;
      }
    }
    this.state.listed = true;
  }

  /** Call before sending a `Target.createTarget`, and `created` with its reply. */
  expect(session: Session): Creation {
    const creation = { session };
    this.state.creations.add(creation);
    return creation;
  }

  created(creation: Creation, targetId: string | undefined): void {
    this.state.creations.delete(creation);
    const admitted = this.get(targetId ?? '');
    if (admitted && !admitted.owner) this.assign(admitted, creation.session, true);
    for (const [id, { target, awaited, waiting }] of this.state.undecidedById) {
      awaited.delete(creation);
      if (id !== targetId && awaited.size > 0) continue;
      this.state.undecidedById.delete(id);
      this.#admit(target, id === targetId ? creation.session : null);
      for (const next of waiting) next(target);
    }
  }

  /** Gives a target to a session, or with null to none. */
  assign(target: Target, owner: Session | null, opened: boolean): void {
    this.#own(target, owner, opened);
    this.#announceWithParts(target);
  }

  addContext(contextId: string, maker: Viewer): void {
    this.state.makersByContextId.set(contextId, maker);
    this.effects.claimsChanged();
  }

  removeContext(contextId: string): void {
    if (this.state.makersByContextId.delete(contextId)) this.effects.claimsChanged();
  }

  contextsOf(maker: Viewer): string[] {
    return [...this.state.makersByContextId].filter(([, other]) => other === maker).map(([contextId]) => contextId);
  }

  /** The session that a context belongs to: its own, or one that a client of it made. */
  contextOwner(contextId: string | undefined): Session | null {
    if (contextId === undefined) return null;
    for (const session of this.state.sessionsById.values()) if (session.contextId === contextId) return session;
    return this.state.makersByContextId.get(contextId)?.session ?? null;
  }

  sees(viewer: Viewer, target: Target): boolean {
    const { info, owner, maker } = target;
    const { id, options } = viewer.session;
    if (maker && maker !== viewer && !viewer.allContexts) return false;
    if (owner) return owner.id === id;
    const parent = this.#parentOf(info);
    if (parent) return this.sees(viewer, parent);
    if (target.users.has(id) || hasExtension(viewer.session, info)) return true;
    const contextOwner = this.contextOwner(info.browserContextId);
    if (contextOwner) return contextOwner.id === id && isSharedWorker(info);
    if (!options.allTabs || info.withheld) return false;
    if (isSharedWorker(info)) return /^https?:/.test(info.url);
    const opener = this.#openerOfBlank(info);
    return opener ? this.sees(viewer, opener) : isWebTab(info);
  }

  claims(): Claims {
    const tabs = new Map<string, { sessionId: string; label: string; opened: boolean }>();
    const contexts = new Set(this.state.makersByContextId.keys());
    let allTabs = false;
    for (const { id: sessionId, label, contextId, options, tabs: bound } of this.state.sessionsById.values()) {
      for (const [targetId, { opened }] of bound) tabs.set(targetId, { sessionId, label, opened });
      if (contextId) contexts.add(contextId);
      allTabs ||= options.allTabs;
    }
    return { tabs, contexts, allTabs };
  }

  #decide(target: Target): Undecided | undefined {
    const { info } = target;
    const { sessionsById, creations, undecidedById, listed } = this.state;
    const owner = [...sessionsById.values()].find(({ tabs }) => tabs.has(info.targetId)) ?? this.#heirOf(info);
    const isOrphan = !owner && listed && isTab(info) && info.openerId === undefined;
    const source = isOrphan ? this.observer.sourceOf(target) : undefined;
    if (source) this.#admit(target, source.owner, isOpened(source));
    else if (owner || creations.size === 0 || !/^(page|other)$/.test(info.type)) this.#admit(target, owner);
    else undecidedById.set(info.targetId, { target, awaited: new Set(creations), waiting: [] });
    return undecidedById.get(info.targetId);
  }

  #heirOf(info: TargetInfo): Session | null {
    return heirOf(info, {
      ofContext: (contextId) => this.contextOwner(contextId),
      ofTab: (openerId) => {
        const opener = this.get(openerId);
        // An adopted tab's popups from before we were watching may be its user's, from before it was adopted.
        return opener && (this.state.listed || isOpened(opener)) ? opener.owner : null;
      },
    });
  }

  #parentOf({ parentId, parentFrameId }: TargetInfo): Target | undefined {
    if (parentId) return this.get(parentId);
    return parentFrameId ? this.ofFrame(parentFrameId) : undefined;
  }

  /** A popup has no URL until its first navigation commits, and is seen by whoever sees its opener. */
  #openerOfBlank({ url, openerId }: TargetInfo): Target | undefined {
    return url === '' ? this.get(openerId ?? '') : undefined;
  }

  #admit(target: Target, owner: Session | null, opened = true): void {
    this.state.targetsById.set(target.info.targetId, target);
    if (isSharedWorker(target.info)) this.state.workers.add(target);
    if (owner) this.#own(target, owner, opened);
    this.#announce(target);
  }

  #own(target: Target, owner: Session | null, opened: boolean): void {
    const { info } = target;
    target.owner = owner;
    if (owner?.tabs.has(info.targetId)) this.effects.tabChanged(owner, info);
    else if (owner && isTab(info)) {
      owner.tabs.set(info.targetId, { opened });
      this.effects.tabBound(owner, info, opened);
      this.effects.claimsChanged();
    }
  }

  #unbind(owner: Session, targetId: string, cause: string): void {
    if (!owner.tabs.delete(targetId)) return;
    this.effects.tabGone(owner, targetId, cause);
    this.effects.claimsChanged();
  }

  /** A new owner changes who sees a target's frames, workers and blank popups, and nothing else. */
  #announceWithParts(target: Target): void {
    this.#announce(target);
    for (const other of this.all()) {
      if ((this.#parentOf(other.info) ?? this.#openerOfBlank(other.info)) === target) this.#announceWithParts(other);
    }
  }

  #announce(target: Target): void {
    if (this.state.workers.has(target)) for (const page of this.all()) this.#share(target, page);
    this.observer.changed(target);
    for (const worker of this.state.workers) if (this.#share(worker, target)) this.observer.changed(worker);
  }

  /** Lets the session of a page or frame see a worker of the same origin. Says whether that is news. */
  #share(worker: Target, { info, owner: own }: Target): boolean {
    const owner = own ?? this.#parentOf(info)?.owner;
    if (!owner || worker.users.has(owner.id) || !mayServe(worker.info, info)) return false;
    worker.users.add(owner.id);
    return true;
  }
}

/** An extension's worker has no tab on its origin. A session that was launched with extensions sees it all the same. */
function hasExtension({ options, contextId }: Session, info: TargetInfo): boolean {
  return options.extensions === true && !contextId && isSharedWorker(info) && info.url.startsWith('chrome-extension:');
}

/** Whether its session opened it, and so closes it at its end. */
export function isOpened({ owner, info }: Target): boolean {
  return owner?.tabs.get(info.targetId)?.opened ?? false;
}
