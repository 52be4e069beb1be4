import { eventParams } from '@tabhold/broker/exchange';
import { ROOT, type Target } from '@tabhold/broker/state';
import type { EventParams } from '@tabhold/protocol/cdp/types';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { TabRecord } from '../store/records.ts';
import { Posts } from './posts.ts';

/** Notes which tabs show a page that came from a POST, by what the brokers' monitors hear. */
export class PostWatch {
  readonly #posts = new Posts();
  readonly #watchedBrokers = new WeakSet<BrokerHost>();
  readonly #seenTabs = new WeakSet<TabRecord>();
  /** When their navigation began, the browser had a frame from another site, whose forms no monitor hears of. */
  readonly #framedTabs = new WeakSet<Target>();

  constructor(private readonly sessions: Sessions) {
    sessions.on('created', (session) => this.#follow(session));
  }

  start(): void {
    for (const session of this.sessions.all()) this.#follow(session);
  }

  #follow(session: Session): void {
    const look = (): void => this.#look(session);
    session.on('state', look).on('visited', look);
    look();
  }

  /** An adopted tab has its first page before it has a monitor, and a popup may. */
  #look(session: Session): void {
    const { broker, state } = session.browser;
    if (!broker || state !== 'ready') return;
    this.#listenTo(broker);
    for (const tab of session.tabs.values()) {
      const target = broker.targets.get(tab.targetId);
      if (!target || this.#seenTabs.has(tab) || !/^https?:/.test(tab.url)) continue;
      this.#seenTabs.add(tab);
      if (!tab.opened || target.info.openerId) this.#askHistory(broker, target);
    }
  }

  #listenTo(broker: BrokerHost): void {
    if (this.#watchedBrokers.has(broker)) return;
    this.#watchedBrokers.add(broker);
    broker.on('event', (message) => {
      const { method } = message;
      if (method === 'Page.frameRequestedNavigation') this.#posts.requested(eventParams<typeof method>(message));
      else if (method === 'Page.frameStartedNavigating') this.#started(broker, eventParams<typeof method>(message));
      else if (method === 'Page.frameNavigated') this.#navigated(broker, eventParams<typeof method>(message));
    });
  }

  #started({ targets }: BrokerHost, event: EventParams<'Page.frameStartedNavigating'>): void {
    const tab = targets.ofFrame(event.frameId);
    if (!tab) return;
    this.#posts.started(event);
    if (targets.all().some(({ info }) => info.type === 'iframe' && /^https?:/.test(info.url)))
      this.#framedTabs.add(tab);
  }

  #navigated(broker: BrokerHost, { frame }: EventParams<'Page.frameNavigated'>): void {
    const how = this.#posts.committed(frame.id, frame.unreachableUrl ?? frame.url);
    const tab = frame.parentId ? undefined : broker.targets.ofFrame(frame.id);
    if (!tab) return;
    this.#note(tab, how === 'post');
    const mayBeFromElsewhere = this.#framedTabs.delete(tab) || tab.info.openerId !== undefined;
    if (how === 'unknown' && mayBeFromElsewhere) this.#askHistory(broker, tab);
  }

  #askHistory(broker: BrokerHost, tab: Target): void {
    const { targetId } = tab.info;
    const ask = async (): Promise<void> => {
      const { sessionId } = await broker.call('Target.attachToTarget', { targetId, flatten: true });
      const { entries, currentIndex } = await broker
        .call('Page.getNavigationHistory', undefined, { ...ROOT, sessionId })
        .finally(() => broker.call('Target.detachFromTarget', { sessionId }));
      const entry = entries[currentIndex];
      if (entry?.url === tab.info.url && this.#posts.found(tab.mainFrameId ?? targetId, entry)) this.#note(tab, true);
    };
    // It fails only for a tab that is closing or navigating again.
    if (broker.facts.attachesQuietly) ask().catch(() => {});
  }

  #note({ owner, info }: Target, byPost: boolean): void {
    if (owner) this.sessions.lookUp(owner.id)?.book.tabLoaded(info.targetId, byPost);
  }
}
