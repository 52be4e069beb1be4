import { EventEmitter } from 'node:events';
import type { LookoutOrders, Sighting } from '@tabhold/broker/lookout';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Witness } from '../browsers/witness.ts';
import type { Session } from '../sessions/session.ts';
import { Visit } from './clients/visit.ts';
import type { Draft, Shelved } from './entry.ts';
import { Journal } from './journal.ts';
import type { Memory, Shelves } from './shelves.ts';
import { draftOfSighting } from './sightings.ts';

/** So that no client's message waits for the disk. */
const SAVE_EVERY_MS = 500;

export interface TimelineParts {
  shelves: Pick<Shelves, 'save'>;
  /** A full disk must not break what is being recorded. */
  attempt(write: () => void): void;
}

/** One living session's timeline. It emits each `draft` at once, and `entries` that are new or repeated as it stores them. */
export class Timeline extends EventEmitter<{ draft: [Draft]; entries: [Shelved[]]; ended: [] }> implements Witness {
  readonly visits = new Set<Visit>();
  readonly #journal: Journal;
  /** Each tab's last console line, while an object in it may yet get its preview. Until then it cannot be told for a repeat. */
  readonly #unreadByTargetId = new Map<string, Draft>();
  #saveTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly session: Session,
    private readonly memory: Memory,
    private readonly parts: TimelineParts,
  ) {
    super();
    this.setMaxListeners(0);
    this.#journal = new Journal(memory.lastId);
  }

  get recording(): boolean {
    return this.memory.recording;
  }

  get pictures(): boolean {
    return this.memory.pictures;
  }

  /** Stores the change before it takes effect. */
  set(change: Pick<Memory, 'recording' | 'pictures'>): void {
    this.parts.shelves.save(this.session, { ...this.memory, ...change }, []);
    const switched = change.recording !== this.recording;
    if (switched) this.add({ type: 'timeline.off', text: 'nothing is recorded from here on' });
    Object.assign(this.memory, change);
    if (switched) this.add({ type: 'timeline.on', text: 'recording again' });
    this.session.browser.broker?.review(this.session);
  }

  add(draft: Draft): void {
    if (!this.recording) return;
    this.#journal.add(draft);
    this.#saveSoon();
    this.emit('draft', draft);
  }

  /** Writes now what would be written soon. */
  save(): void {
    if (this.#saveTimer === undefined) return;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    const { memory, session } = this;
    for (const draft of this.#unreadByTargetId.values()) this.#journal.add(draft);
    this.#unreadByTargetId.clear();
    const changed = this.#journal.take();
    memory.lastId = this.#journal.lastId;
    for (const targetId of Object.keys(memory.stamps)) if (!session.tabs.has(targetId)) delete memory.stamps[targetId];
    this.parts.attempt(() => this.parts.shelves.save(session, memory, changed));
    this.emit('entries', changed);
  }

  lookoutFor(targetId: string): LookoutOrders | null {
    if (!this.recording) return null;
    const known = this.memory.stamps[targetId];
    const after = known ?? { Runtime: 0, Log: 0 };
    this.memory.stamps[targetId] = after;
    this.#saveSoon();
    return { fresh: !known, after };
  }

  sighted(targetId: string, sighting: Sighting, at: number): void {
    const stamps = this.memory.stamps[targetId] ?? { Runtime: 0, Log: 0 };
    this.memory.stamps[targetId] = stamps;
    const domain = sighting.kind === 'exception' ? 'Runtime' : 'Log';
    stamps[domain] = Math.max(stamps[domain], sighting.stamp ?? 0);
    const unread = this.#unreadByTargetId.get(targetId);
    // A request is told by another process, and may come between a line and its preview.
    if (unread && sighting.kind !== 'request') {
      this.#unreadByTargetId.delete(targetId);
      this.add(sighting.kind === 'preview' ? { ...unread, text: sighting.text } : unread);
    }
    const draft = draftOfSighting(sighting);
    if (!draft || !this.recording) return;
    if (sighting.kind !== 'console' || !sighting.unread) return this.add({ ...draft, at, targetId });
    this.#unreadByTargetId.set(targetId, { ...draft, at, targetId });
    this.#saveSoon();
  }

  tabBound({ targetId, openerId }: TargetInfo, opened: boolean): void {
    if (!opened) this.add({ type: 'tab.adopted', text: 'a tab joined the session', targetId });
    else if (openerId) this.add({ type: 'popup', text: `opened by tab ${openerId.slice(0, 6)}`, targetId });
    else this.add({ type: 'tab.opened', text: 'a new tab', targetId });
  }

  client(name: string): Visit {
    const { visits, memory } = this;
    return new Visit(name, { visits, add: (draft) => this.add(draft), nextNumber: () => ++memory.lastClient });
  }

  #saveSoon(): void {
    this.#saveTimer ??= setTimeout(() => this.save(), SAVE_EVERY_MS).unref();
  }
}
