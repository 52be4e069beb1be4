import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Method, Outcome } from '@tabhold/protocol/cdp/types';
import { bytesOf } from '@tabhold/protocol/cdp/utf8';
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
import { type Address, type BrokerState, type CdpSession, type Monitor, type Next, type Post, topOf } from './state.ts';
import { Part } from './steps.ts';

/** How long a domain stays off after a flood. */
export const FLOOD_PAUSE_MS = 10_000;

interface Uses {
  state: Pick<BrokerState, 'control' | 'monitors' | 'cdpSessionsById'>;
  exchange: Pick<Exchange, 'request' | 'send' | 'attach' | 'catchUp'>;
  effects: Pick<Effects, 'now' | 'lookoutFor' | 'sighted'>;
}

/**
 * Posts a lookout on the monitor of each tab whose session wants one. It enables only domains that a page cannot notice.
 * `Runtime` is not among them, as it has V8 look into all that is logged. So exceptions are overheard from clients.
 *
 * The console gets a CDP session to itself. A script that logs and never yields cannot obey a `disable`, and would bury
 * the browser in its lines, but the browser can end a CDP session without the page.
 */
export class Lookouts extends Part<Uses> {
  /** Starts or ends the lookout, as the tab's session now wants. */
  update(monitor: Monitor, page: Address): void {
    const { exchange, effects } = this.uses;
    const { owner, info } = monitor.target;
    const wanted = owner && effects.lookoutFor(owner, info.targetId);
    if (monitor.post && !wanted) this.#stop(monitor, monitor.post);
    if (monitor.post || !wanted) return;
    const { inKeeper, shared, ...orders } = wanted;
    const lookout = inKeeper ? undefined : createLookout(info.targetId, orders);
    const post: Post = { page, lookout, shared, placed: !orders.fresh, recalling: false };
    monitor.post = post;
    if (inKeeper) exchange.send(page, LOOK_OUT, bytesOf(JSON.stringify(orders)));
    else this.#tell(monitor, { kind: 'start' });
    for (const domain of domainsOf(post)) this.#enable(monitor, post, domain);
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

  exception(cdp: CdpSession, message: BrowserMessage): void {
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
      this.steps.after(FLOOD_PAUSE_MS, () => this.#enable(monitor, post, sighting.domain));
    }
    this.uses.effects.sighted(target.owner, target.info.targetId, sighting);
  }

  #enable(monitor: Monitor, post: Post, domain: string): void {
    if (monitor.post !== post) return;
    const { state, exchange } = this.uses;
    if (domain === 'Console' && !post.shared)
      return exchange.attach(state.control, monitor.target.info.targetId, (reply) =>
        this.#joinConsole(monitor, post, reply),
      );
    const noBodies = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 };
    this.#switch(post, `${domain}.enable`, domain === 'Network' && !post.shared ? noBodies : undefined);
  }

  #disable(post: Post, domain: string): void {
    if (domain === 'Console' && !post.shared) this.#leaveConsole(post);
    else this.#switch(post, `${domain}.disable`);
  }

  #joinConsole(monitor: Monitor, post: Post, { result }: Outcome<{ sessionId: string }>): void {
    post.consoleId = result?.sessionId;
    if (!result || monitor.post !== post) return this.#leaveConsole(post);
    this.uses.state.monitors.bySessionId.set(result.sessionId, monitor);
    this.#switch(post, 'Console.enable', undefined, { ...post.page, ...result });
  }

  #leaveConsole(post: Post): void {
    const { state, exchange } = this.uses;
    const sessionId = post.consoleId;
    if (!sessionId) return;
    post.consoleId = undefined;
    state.monitors.bySessionId.delete(sessionId);
    if (post.lookout) noteAnswer(post.lookout, 'Console.disable');
    exchange.request(state.control, 'Target.detachFromTarget', { sessionId });
  }

  #stop(monitor: Monitor, post: Post): void {
    monitor.post = undefined;
    for (const domain of domainsOf(post)) this.#disable(post, domain);
    if (!post.lookout) this.uses.exchange.send(post.page, LOOK_OUT, undefined);
  }

  #switch(post: Post, method: string, params?: object, to: Address = post.page): void {
    this.uses.exchange.request(to, method as Method, params, () => post.lookout && noteAnswer(post.lookout, method));
  }
}

/** Only the first to enable `Log` on a shared CDP session is told its past, and that should be a client. */
function domainsOf({ shared }: Post): string[] {
  return OWN_DOMAINS.filter((domain) => !shared || domain !== 'Log');
}
