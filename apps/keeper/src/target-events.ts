import type { Clock } from '@tabhold/channel/clock';
import { CONTROL_LANE } from '@tabhold/channel/outbox';
import { isSharedWorker } from '@tabhold/protocol/cdp/targets';
import type { EventParams, TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Made } from '@tabhold/protocol/keeper/contract';
import { Arrivals } from './arrivals.ts';
import type { Attachment, Attachments, LaneEnd } from './attachments.ts';
import { type Binding, decode } from './binding.ts';
import type { HostedEngines } from './hosting/hosted-engines.ts';
import { Ownership } from './ownership.ts';
import { paramsOf } from './params.ts';
import { Releases } from './releases.ts';
import { TargetNews } from './target-news.ts';
import type { Unclaimed } from './unclaimed.ts';

export interface TargetEventsParts {
  browser: Pick<Binding, 'post'>;
  clock: Clock;
  anchorId: string;
  /** The keeper's own, which holds its page and its engines. */
  contextId: string;
  unclaimed: Pick<Unclaimed, 'add' | 'remove'>;
  sessions: Attachments;
  engines(): Pick<HostedEngines, 'observe' | 'crashed'>;
  isGuarded(): boolean;
  pass(lane: LaneEnd, message: string, outlivesClient?: boolean): void;
  sendNews(message: string, delivered: () => void): void;
}

/** Follows the browser's targets: whose each is, who gets a new one, and what the daemon hears of them. */
export class TargetEvents {
  readonly ownership = new Ownership();
  readonly releases: Releases;
  readonly arrivals: Arrivals;
  /** Apart, so that a stranger's tab does not delay the news of a session's. */
  readonly #news: Record<'ours' | 'strangers', TargetNews>;

  constructor(private readonly parts: TargetEventsParts) {
    const { browser, clock, sessions, isGuarded, sendNews } = parts;
    const { ownership } = this;
    this.releases = new Releases({ browser, clock, ownership, sessions, isGuarded });
    this.arrivals = new Arrivals({ browser, ownership, sessions, releases: this.releases });
    this.#news = { ours: new TargetNews(clock, sendNews), strangers: new TargetNews(clock, sendNews) };
  }

  /** Says whether it was an event of this kind, which has then been passed on as need be. */
  take(method: string, session: Attachment | undefined, lane: LaneEnd, message: string): boolean {
    const { anchorId, contextId, engines, unclaimed, pass } = this.parts;
    switch (method) {
      case 'Target.attachedToTarget':
        this.#attached(message, session);
        return true;
      case 'Target.targetCreated':
      case 'Target.targetInfoChanged': {
        const { targetInfo } = paramsOf<EventParams<typeof method>>(message);
        this.ownership.observe(targetInfo);
        // The broker would hide the anchor by its URL, but it loses that for a moment if it is forced to navigate.
        if (targetInfo.targetId === anchorId) return true;
        if (targetInfo.browserContextId === contextId) engines().observe(targetInfo);
        else if (method === 'Target.targetCreated' || lane.id !== CONTROL_LANE) pass(lane, message);
        else this.#tellChange(targetInfo, session?.id, message);
        return true;
      }
      case 'Target.targetCrashed':
        engines().crashed(paramsOf<EventParams<typeof method>>(message).targetId);
        pass(lane, message);
        return true;
      case 'Target.targetDestroyed': {
        const { targetId } = paramsOf<EventParams<typeof method>>(message);
        this.ownership.destroyed(targetId);
        unclaimed.remove(targetId);
        for (const news of Object.values(this.#news)) news.forget(targetId);
        pass(lane, message);
        return true;
      }
      default:
        return false;
    }
  }

  /** Takes any reply, once it has been passed on. */
  answered(method: string, session: Attachment | undefined, lane: LaneEnd, message: string): void {
    if (method !== 'Target.createTarget' && method !== 'Target.createBrowserContext') return;
    const { result } = JSON.parse(message) as { result?: Made };
    if (result && 'targetId' in result) this.ownership.infer(result.targetId);
    else if (result) this.ownership.infer(result.browserContextId, lane.id);
    // What the daemon makes at the root is not meant for a session.
    if (result && session && lane.id === CONTROL_LANE) this.parts.unclaimed.add(result, session.id);
    this.releases.decide();
  }

  #tellChange(target: TargetInfo, sessionId: string | undefined, message: string): void {
    const { ours, strangers } = this.#news;
    const [news, other] = this.ownership.owns(target) ? [ours, strangers] : [strangers, ours];
    other.forget(target.targetId);
    news.changed(target.targetId, sessionId, message);
  }

  #attached(message: string, parent: Attachment | undefined): void {
    const event = paramsOf<EventParams<'Target.attachedToTarget'>>(message);
    const session = this.parts.sessions.attached(event, parent);
    this.ownership.observe(event.targetInfo);
    this.releases.review(session);
    this.arrivals.attached(session, () => paramsOf(decode(message)));
    // Of a worker the broker has to see the release answered, before it detaches.
    const released = event.waitingForDebugger && !session.starting && !isSharedWorker(event.targetInfo);
    const told = released ? message.replace(/("waitingForDebugger"\s*:\s*)true/, '$1false') : message;
    this.parts.pass(session.lane, told, true);
    this.arrivals.advance();
  }
}
