import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Method } from '@tabhold/protocol/cdp/types';
import type { Chain, On } from '@tabhold/protocol/chain/chain';
import { pageUrl } from '@tabhold/protocol/page-text';
import type { Effects } from './effects.ts';
import { type Exchange, eventParams } from './exchange.ts';
import {
  createLookout,
  FOR_LOOKOUT,
  LOOK_OUT,
  noteAnswer,
  OWN_DOMAINS,
  SIGHTED,
  type Sighting,
  sight,
} from './lookout.ts';
import {
  type Address,
  type BrokerState,
  type CdpSession,
  type Monitor,
  type Next,
  type Post,
  ROOT,
  topOf,
} from './state.ts';
import { Part } from './steps.ts';
import { together } from './together.ts';

/** How long a domain stays off after a flood. */
export const FLOOD_PAUSE_MS = 10_000;

interface Uses {
  state: Pick<BrokerState, 'monitors' | 'cdpSessionsById'>;
  exchange: Pick<Exchange, 'request' | 'send' | 'chain' | 'catchUp'>;
  effects: Pick<Effects, 'now' | 'lookoutFor' | 'sighted'>;
}

/**
 * Posts a lookout on the monitor of each tab whose session wants one. It enables only domains that a page cannot notice.
 * `Runtime` is not among them, as it has V8 look into all that is logged. So exceptions and the previews of logged objects
 * are overheard from clients.
 *
 * The console gets a CDP session to itself. A script that logs and never yields cannot obey a `disable`, and would bury
 * the browser in its lines, but the browser can end a CDP session without the page.
 */
export class Lookouts extends Part<Uses> {
  /** Starts or ends the lookout, as the tab's session now wants. */
  update(monitor: Monitor, page: Address): void {
    if (!monitor.post) together(this.uses.exchange, page, (chain) => this.order(monitor, chain, page)?.(page));
    else if (!this.#wantedBy(monitor)) this.#stop(monitor, monitor.post);
  }

  /** Adds a lookout's start to a chain, if one is wanted. It is posted by giving the result the monitor's CDP session. */
  order(monitor: Monitor, chain: Chain, page: On): Next<Address> | undefined {
    const wanted = this.#wantedBy(monitor);
    if (!wanted) return undefined;
    const { inKeeper, shared, ...orders } = wanted;
    const lookout = inKeeper ? undefined : createLookout(monitor.target.info.targetId, orders);
    const post: Post = { page: ROOT, lookout, shared, placed: !orders.fresh, recalling: false };
    if (inKeeper) chain.call(LOOK_OUT as Method, orders as never, page);
    for (const domain of domainsOf(post)) this.#enable(monitor, post, domain, chain, page);
    return (address) => {
      post.page = address;
      monitor.post = post;
      if (!inKeeper) this.#tell(monitor, { kind: 'start' });
    };
  }

  /** The monitor has ended. */
  forget(monitor: Monitor): void {
    if (monitor.post) this.#leaveConsole(monitor.post);
    monitor.post = undefined;
  }

  /** A popup or an adopted tab may have loaded before its monitor came. */
  found(monitor: Monitor, url: string): void {
    if (monitor.post?.placed === false && /^(https?|file):/.test(url))
      this.#tell(monitor, { kind: 'navigation', url: pageUrl(url) });
  }

  /** Says whether nobody else has a use for this event of a monitor. */
  event(monitor: Monitor, message: BrowserMessage): boolean {
    const { method = '' } = message;
    if (method === SIGHTED) this.#tell(monitor, eventParams(message) as Sighting);
    else this.#hear(monitor, message);
    return method === SIGHTED || FOR_LOOKOUT.test(method);
  }

  overhear(cdp: CdpSession, message: BrowserMessage): void {
    const monitor = this.uses.state.monitors.byTargetId.get(topOf(cdp).info.targetId);
    if (monitor) this.#hear(monitor, message);
  }

  /**
   * Goes on once the sightings so far have arrived. If no client is there to overhear, V8 is first made to tell the
   * exceptions that it has kept of the current document. A client that is there and leaves `Runtime` off has its reasons.
   */
  recall(targetId: string, next: Next): void {
    const { state, exchange } = this.uses;
    const post = state.monitors.byTargetId.get(targetId)?.post;
    const isDriven = ({ info, client }: CdpSession): boolean => info.targetId === targetId && !client.allContexts;
    if (!post || post.recalling) return next();
    if ([...state.cdpSessionsById.values()].some(isDriven)) return exchange.catchUp(post.page, () => next());
    post.recalling = true;
    exchange.request(post.page, 'Runtime.enable');
    exchange.request(post.page, 'Runtime.disable', undefined, () => {
      post.recalling = false;
      next();
    });
  }

  #hear(monitor: Monitor, message: BrowserMessage): void {
    const lookout = monitor.post?.lookout;
    if (!lookout) return;
    const event = { method: message.method ?? '', length: message.data.length, params: () => eventParams(message) };
    const sighting = sight(lookout, event, this.uses.effects.now());
    if (sighting) this.#tell(monitor, sighting);
  }

  #tell(monitor: Monitor, sighting: Sighting): void {
    const { post, target } = monitor;
    if (!post || !target.owner) return;
    if (sighting.kind === 'navigation') post.placed = true;
    // Dropping events is not enough: each has cost the browser, and maybe the link, by then.
    if (sighting.kind === 'flood' && domainsOf(post).includes(sighting.domain)) {
      this.#disable(post, sighting.domain);
      this.steps.after(FLOOD_PAUSE_MS, () => {
        if (monitor.post !== post) return;
        together(this.uses.exchange, post.page, (chain) =>
          this.#enable(monitor, post, sighting.domain, chain, post.page),
        );
      });
    }
    this.uses.effects.sighted(target.owner, target.info.targetId, sighting);
  }

  #wantedBy({ target: { owner, info } }: Monitor): ReturnType<Effects['lookoutFor']> {
    return owner && this.uses.effects.lookoutFor(owner, info.targetId);
  }

  #enable(monitor: Monitor, post: Post, domain: string, chain: Chain, page: On): void {
    const method = `${domain}.enable` as Method;
    const noBodies = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 };
    const params = domain === 'Network' && !post.shared ? noBodies : undefined;
    const on = domain === 'Console' && !post.shared ? this.#joinConsole(monitor, post, chain) : page;
    chain.call(method, params, on, { optional: true, next: () => post.lookout && noteAnswer(post.lookout, method) });
  }

  #disable(post: Post, domain: string): void {
    if (domain === 'Console' && !post.shared) return this.#leaveConsole(post);
    const method = `${domain}.disable` as Method;
    this.uses.exchange.request(post.page, method, undefined, () => post.lookout && noteAnswer(post.lookout, method));
  }

  #joinConsole(monitor: Monitor, post: Post, chain: Chain): On {
    const { targetId } = monitor.target.info;
    const attached = chain.call('Target.attachToTarget', { targetId, flatten: true }, ROOT, {
      optional: true,
      next: ({ result }) => {
        post.consoleId = result?.sessionId;
        if (!result || monitor.post !== post) return this.#leaveConsole(post);
        this.uses.state.monitors.bySessionId.set(result.sessionId, monitor);
      },
    });
    return { sessionId: attached.get('sessionId') };
  }

  #leaveConsole(post: Post): void {
    const { state, exchange } = this.uses;
    const sessionId = post.consoleId;
    if (!sessionId) return;
    post.consoleId = undefined;
    state.monitors.bySessionId.delete(sessionId);
    if (post.lookout) noteAnswer(post.lookout, 'Console.disable');
    exchange.request(ROOT, 'Target.detachFromTarget', { sessionId });
  }

  #stop(monitor: Monitor, post: Post): void {
    monitor.post = undefined;
    for (const domain of domainsOf(post)) this.#disable(post, domain);
    if (!post.lookout) this.uses.exchange.send(post.page, LOOK_OUT, undefined);
  }
}

/** Only the first to enable `Log` on a shared CDP session is told its past, and that should be a client. */
function domainsOf({ shared }: Post): string[] {
  return OWN_DOMAINS.filter((domain) => !shared || domain !== 'Log');
}
