import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Chain, On } from '@tabhold/protocol/chain/chain';
import type { Protocol } from 'devtools-protocol';
import { type Exchange, eventParams } from './exchange.ts';
import type { Address, BrokerState, Monitor } from './state.ts';

/** The page's own scripts see nothing of what runs in it. */
const WORLD = 'tabhold-monitor';

/**
 * CDP has no switch for the back/forward cache. But Chromium freezes a page as it stores it, and evicts a stored page
 * that is sent a broadcast. The channel's name is one that nobody else has.
 */
const LEAVE_CACHE = `if (top === self) addEventListener('freeze', () => {
  const name = crypto.getRandomValues(new Uint32Array(4)).join();
  globalThis.channels = [new BroadcastChannel(name), new BroadcastChannel(name)];
  channels[0].onmessage = () => {};
  channels[1].postMessage(0);
}, true)`;

export const PLAIN_LOAD_SCRIPT = { source: LEAVE_CACHE, worldName: WORLD };

/**
 * Makes every navigation of a session's tab a plain load, as in a browser that a client launched. Playwright cannot
 * follow a page that comes out of the back/forward cache, and no client can follow one that was prerendered.
 */
export class PlainLoads {
  constructor(
    private readonly cdpSessionsById: BrokerState['cdpSessionsById'],
    private readonly exchange: Pick<Exchange, 'request'>,
  ) {}

  /** The current document is left alone. With `runImmediately`, a reload from behind a dialog crashed the renderer. */
  start(chain: Chain, page: On): void {
    chain.call('Page.addScriptToEvaluateOnNewDocument', PLAIN_LOAD_SCRIPT, page);
  }

  /** Chromium starts no prerender under a page that is attached. This has it tell of those that it had started. */
  findPrerenders(page: Address): void {
    this.exchange.request(page, 'Preload.enable');
    this.exchange.request(page, 'Preload.disable');
  }

  /** Only `Page.stopLoading` cancels a prerender, so it waits for the `load`, which these events tell even if it is past. */
  event(monitor: Monitor, page: Address, message: BrowserMessage): void {
    const { method } = message;
    if (method === 'Preload.prerenderStatusUpdated') {
      if (/^(Pending|Running|Ready)$/.test(eventParams<typeof method>(message).status))
        this.#setPrerenders(monitor, page, true);
    } else if (method === 'Page.lifecycleEvent' && monitor.prerenders) {
      const { name, frameId } = eventParams<typeof method>(message);
      if (name !== 'load' || frameId !== monitor.target.mainFrameId) return;
      if (!monitor.navigations.has(frameId)) this.exchange.request(page, 'Page.stopLoading');
      this.#setPrerenders(monitor, page, false);
    }
  }

  /** A page that was loaded before the monitor came may still be cached. Puppeteer, which comes by a `tab`, copes. */
  navigated(monitor: Monitor, page: Address, type: Protocol.Page.NavigationType): void {
    this.#setPrerenders(monitor, page, false);
    if (type !== 'BackForwardCacheRestore') return;
    const awaitsLoad = [...this.cdpSessionsById.values()].some(
      ({ info, parent, client }) =>
        info.targetId === monitor.target.info.targetId && parent?.kind !== 'tab' && !client.allContexts,
    );
    if (awaitsLoad) this.exchange.request(page, 'Page.reload');
  }

  #setPrerenders(monitor: Monitor, page: Address, enabled: boolean): void {
    if (monitor.prerenders === enabled) return;
    monitor.prerenders = enabled;
    this.exchange.request(page, 'Page.setLifecycleEventsEnabled', { enabled });
  }
}
