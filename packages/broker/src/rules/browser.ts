import { isTab } from '@tabhold/protocol/cdp/targets';
import { CdpError } from '@tabhold/protocol/cdp/types';
import { CloseCode } from '@tabhold/protocol/close-codes';
import type { Commands } from '../commands.ts';
import type { Effects } from '../effects.ts';
import type { Exchange } from '../exchange.ts';
import { IN_CONTEXT } from '../own-contexts.ts';
import {
  browserOf,
  type FollowUps,
  forward,
  HOLD,
  LATER,
  type Rules,
  reply,
  requireType,
  type Verdict,
} from '../rule.ts';
import type { Scope } from '../scope.ts';
import { type Command, topOf } from '../state.ts';
import { Part } from '../steps.ts';
import type { Targets } from '../targets.ts';
import type { RuleSet } from './book.ts';

interface Uses {
  exchange: Pick<Exchange, 'request'>;
  commands: Pick<Commands, 'decide'>;
  targets: Pick<Targets, 'get' | 'all'>;
  scope: Scope;
  effects: Pick<Effects, 'end'>;
}

/** What a browser shows when it starts with no URL, or has nothing else left. */
const EMPTY_TAB = /^(about:blank|(?!https?:)[a-z]+:\/\/(newtab|new-tab-page(-third-party)?)\/?)$/;

export class BrowserRules extends Part<Uses> implements RuleSet {
  readonly rules: Rules = {
    'Browser.close': (_, command) => this.#endBridge(command),
    'Browser.crash': (_, command) => this.#endBridge(command),

    ...Object.fromEntries(IN_CONTEXT.map((method) => [method, this.uses.scope.inOwnContext])),

    'Browser.getWindowForTarget': (params, command) => {
      const { info } = this.uses.scope.target(command.client, params.targetId ?? topOf(command.cdp).info.targetId);
      return forward({ targetId: info.targetId }, browserOf(command));
    },
    'Browser.getWindowBounds': ({ windowId }, command) => {
      tabInWindow(windowId, command);
      return forward(undefined, browserOf(command));
    },
    'Browser.setWindowBounds': ({ windowId }, command) => this.#resizeUnlessShared(windowId, command),
    'Browser.setContentsSize': ({ windowId }, command) => this.#resizeUnlessShared(windowId, command),

    /** Puppeteer's `acceptInsecureCerts`. At browser level it would cover everybody's tabs, so it goes to the client's. */
    'Security.setIgnoreCertificateErrors': (params, { client, cdp, method }) => {
      if (cdp.kind === 'target') return forward();
      requireType(params.ignore, 'boolean');
      client.ignoresCertificateErrors = params.ignore;
      for (const one of client.cdpSessions.values())
        if (one.kind === 'target') this.uses.exchange.request(one, method, params);
      return reply();
    },
  };

  readonly followUps: FollowUps = {
    'Browser.getWindowForTarget': ({ windowId }, { targetId = '' }, { client }) =>
      client.tabsByWindowId.set(windowId, targetId),
  };

  #endBridge(command: Command): Verdict {
    const reason = `${command.method} ends this bridge; the browser is shared`;
    this.uses.commands.decide(command, reply());
    this.uses.effects.end(command.client, { code: CloseCode.normal, reason });
    return LATER;
  }

  /**
   * Playwright resizes the window with every viewport, which it also emulates. Where the window holds another
   * session's tab, or a page of its user's, it is left as it is; an error would fail `setViewportSize`.
   */
  #resizeUnlessShared(windowId: number, command: Command): Verdict {
    const { targets, exchange, commands } = this.uses;
    const contextId = targets.get(tabInWindow(windowId, command))?.info.browserContextId;
    const tabs = targets.all().filter(({ info }) => isTab(info) && info.browserContextId === contextId);
    const others = tabs
      .filter(({ owner, info }) => (owner ? owner !== command.client.session : !EMPTY_TAB.test(info.url)))
      .map(({ info }) => info.targetId);
    const browser = browserOf(command);
    if (others.length === 0) return forward(undefined, browser);
    let left = others.length;
    for (const targetId of others) {
      exchange.request(browser, 'Browser.getWindowForTarget', { targetId }, ({ result }) => {
        if (result?.windowId === windowId) commands.decide(command, reply());
        else if (--left === 0) commands.decide(command, forward(undefined, browser));
      });
    }
    return HOLD;
  }
}

function tabInWindow(windowId: number, { client }: Command): string {
  const targetId = client.tabsByWindowId.get(windowId);
  if (targetId === undefined) throw CdpError.saying('Browser window not found');
  return targetId;
}
