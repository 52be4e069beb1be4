import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { INTERNAL_URL } from '@tabhold/protocol/cdp/targets';
import { CdpError, type Outcome, passesFilter } from '@tabhold/protocol/cdp/types';
import type { AutoAttach } from '../auto-attach.ts';
import { type CdpSessions, outerOf } from '../cdp-sessions.ts';
import type { Commands } from '../commands.ts';
import type { Discovery } from '../discovery.ts';
import type { Effects } from '../effects.ts';
import { contextParams } from '../own-contexts.ts';
import {
  answer,
  browserOf,
  type FollowUps,
  forward,
  LATER,
  type Rules,
  reply,
  requireType,
  type Verdict,
} from '../rule.ts';
import type { Scope } from '../scope.ts';
import type { CdpSession, Command, Next, View } from '../state.ts';
import { Part } from '../steps.ts';
import { BROWSER_TARGET, tabIdOf, tabOf, withTab } from '../tab-targets.ts';
import type { Tabs } from '../tabs.ts';
import type { Targets } from '../targets.ts';
import type { RuleSet } from './book.ts';

interface Uses {
  commands: Pick<Commands, 'decide'>;
  targets: Pick<Targets, 'get' | 'all' | 'sees' | 'contextsOf' | 'addContext' | 'removeContext'>;
  cdpSessions: Pick<CdpSessions, 'attach' | 'attachToBrowser' | 'announce' | 'detach'>;
  discovery: Pick<Discovery, 'set'>;
  autoAttach: Pick<AutoAttach, 'set'>;
  tabs: Pick<Tabs, 'open'>;
  scope: Scope;
  effects: Pick<Effects, 'contextDisposed'>;
}

export class TargetRules extends Part<Uses> implements RuleSet {
  readonly rules: Rules = {
    'Target.setDiscoverTargets': (params, { cdp }) => {
      requireType(params.discover, 'boolean');
      this.uses.discovery.set(viewOf(cdp), checkFilter(params));
      return reply();
    },

    'Target.setAutoAttach': (params, command) => {
      const { cdp } = command;
      requireType(params.autoAttach, 'boolean');
      if (params.autoAttach) requireFlat(params);
      if (cdp.kind === 'target') return forward();
      if (cdp.kind === 'browser') {
        this.uses.autoAttach.set(viewOf(cdp), checkFilter(params), this.#answer(command));
        return LATER;
      }
      if (params.autoAttach)
        for (const page of cdp.children)
          this.uses.cdpSessions.announce(page, this.uses.targets.get(page.info.targetId)?.info);
      return reply();
    },

    'Target.getTargets': ({ filter }, { client }) => {
      const seen = this.uses.targets.all().filter((target) => this.uses.targets.sees(client, target));
      const all = [BROWSER_TARGET, ...seen.flatMap(({ info }) => withTab(info))];
      return reply({ targetInfos: all.filter(({ type }) => passesFilter(type, filter)) });
    },

    'Target.getTargetInfo': (params, command) => {
      const { cdp, client } = command;
      const { targetId = cdp.info.targetId } = params;
      if (targetId === BROWSER_TARGET.targetId) return reply({ targetInfo: BROWSER_TARGET });
      if (cdp.kind === 'target' && targetId === cdp.info.targetId) return forward();
      const { info } = this.uses.scope.target(client, targetId);
      return info.targetId === targetId
        ? forward({ targetId }, browserOf(command))
        : reply({ targetInfo: tabOf(info) });
    },

    'Target.attachToTarget': (params, command) => {
      if (params.targetId === BROWSER_TARGET.targetId) return this.#attachToBrowser(command);
      const target = this.uses.scope.target(command.client, params.targetId);
      requireFlat(params);
      const { targetId } = target.info;
      if (command.cdp.kind !== 'browser') return forward({ targetId, flatten: true });
      this.uses.cdpSessions.attach(
        command.cdp,
        target,
        { asTab: targetId !== params.targetId },
        this.#announce(command),
      );
      return LATER;
    },

    'Target.attachToBrowserTarget': (_, command) => this.#attachToBrowser(command),

    'Target.detachFromTarget': ({ sessionId, targetId }, command) => {
      const child = [...command.cdp.children].find(
        ({ id, info, state }) =>
          state === 'announced' && (sessionId === undefined ? info.targetId === targetId : id === sessionId),
      );
      if (!child) throw CdpError.saying('No session with given id', CdpErrorCode.invalidParams);
      this.uses.cdpSessions.detach(child, this.#answer(command));
      return LATER;
    },

    'Target.createTarget': ({ forTab, ...asked }, command) => {
      const { client } = command;
      if (asked.url.startsWith(INTERNAL_URL)) throw CdpError.saying(`tabhold keeps ${INTERNAL_URL} for its own tabs.`);
      const params = { ...asked, browserContextId: this.uses.scope.context(client, asked.browserContextId) };
      this.uses.tabs.open(
        client.session,
        browserOf(command),
        params,
        this.#answer(command, ({ targetId }) => ({ targetId: forTab ? tabIdOf(targetId) : targetId })),
      );
      return LATER;
    },

    'Target.closeTarget': this.uses.scope.onVisibleTarget,
    'Target.activateTarget': this.uses.scope.onVisibleTarget,
    'Target.loadTarget': this.uses.scope.onVisibleTarget,
    'Target.openDevTools': this.uses.scope.onVisibleTarget,
    'Target.getDevToolsTarget': this.uses.scope.onVisibleTarget,

    'Target.createBrowserContext': (params, { client }) => forward(contextParams(params), client.home),

    'Target.disposeBrowserContext': ({ browserContextId }, { client }) => {
      requireType(browserContextId, 'string');
      if (this.uses.targets.contextsOf(client).includes(browserContextId)) return forward(undefined, client.home);
      throw CdpError.saying(`Failed to find context with id ${browserContextId}`);
    },

    'Target.getBrowserContexts': (_, { client }) =>
      reply({
        browserContextIds: this.uses.targets.contextsOf(client),
        defaultBrowserContextId: this.uses.scope.defaultContext(client),
      }),
  };

  readonly followUps: FollowUps = {
    'Target.createBrowserContext': ({ browserContextId }, _, { client }) => {
      if (!client.left) this.uses.targets.addContext(browserContextId, client);
    },
    'Target.disposeBrowserContext': (_, { browserContextId }) => {
      this.uses.targets.removeContext(browserContextId);
      this.uses.effects.contextDisposed(browserContextId);
    },
  };

  #attachToBrowser(command: Command): Verdict {
    if (command.cdp.kind !== 'browser') throw CdpError.saying('Not allowed');
    this.uses.cdpSessions.attachToBrowser(command.client, command.cdp, false, this.#announce(command));
    return LATER;
  }

  #announce(command: Command): Next<Outcome<CdpSession>> {
    return this.#answer(command, (cdp) => {
      this.uses.cdpSessions.announce(outerOf(cdp));
      return { sessionId: outerOf(cdp).id };
    });
  }

  /** Answers the command with the outcome's error, or with what its result comes to. */
  #answer<Result>(command: Command, resultOf: (result: Result) => object = () => ({})): Next<Outcome<Result>> {
    return (outcome) =>
      this.uses.commands.decide(
        command,
        outcome.error ? answer({ error: outcome.error }) : reply(resultOf(outcome.result)),
      );
  }
}

function viewOf(cdp: CdpSession): View {
  const view = cdp.client.views.get(cdp) ?? { cdp, passedOver: new Set(), discovery: null, autoAttach: null };
  cdp.client.views.set(cdp, view);
  return view;
}

function requireFlat({ flatten }: { flatten?: boolean }): void {
  if (!flatten) throw CdpError.saying('tabhold serves only flat sessions: pass flatten: true.');
}

/** A filter is kept and applied to later targets, where a malformed one could not be blamed on its sender. */
function checkFilter<Asked extends { filter?: object[] }>(params: Asked): Asked {
  if (params.filter === undefined || params.filter.every((entry) => typeof entry === 'object' && entry !== null))
    return params;
  throw new TypeError();
}
