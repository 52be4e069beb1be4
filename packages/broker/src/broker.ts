import { type BrowserMessage, readMessage } from '@tabhold/protocol/cdp/envelope';
import { CloseCode, type CloseReason } from '@tabhold/protocol/close-codes';
import { Attachers } from './attachers.ts';
import { AutoAttach } from './auto-attach.ts';
import { CdpSessions } from './cdp-sessions.ts';
import { Clients } from './clients.ts';
import { Commands } from './commands.ts';
import { Crashes } from './crashes.ts';
import { Discovery } from './discovery.ts';
import type { Effects } from './effects.ts';
import { Exchange, eventParams } from './exchange.ts';
import { FollowedLinks } from './followed-links.ts';
import { Foreground } from './foreground.ts';
import { KeeperTerms } from './keeper-terms.ts';
import { OVERHEARD } from './lookout.ts';
import { Lookouts } from './lookouts.ts';
import { Monitors } from './monitors.ts';
import { RAN, type Ran } from './own-contexts.ts';
import { PausedRequests } from './paused-requests.ts';
import { PlainLoads } from './plain-loads.ts';
import { Probes } from './probes.ts';
import { FLOODED, type Flood } from './reach.ts';
import { Book } from './rules/book.ts';
import { BrowserRules } from './rules/browser.ts';
import { pageRules } from './rules/page.ts';
import { TargetRules } from './rules/target.ts';
import { viewportRules } from './rules/viewports.ts';
import { Scope } from './scope.ts';
import { Spares } from './spares.ts';
import { type BrokerState, type CdpSession, type Client, topOf } from './state.ts';
import { Steps } from './steps.ts';
import { Tabs } from './tabs.ts';
import { isOpened, Targets } from './targets.ts';
import { Troubles } from './troubles.ts';

/** The parts of a broker that its host speaks to. */
export interface Broker {
  readonly steps: Steps;
  readonly exchange: Pick<Exchange, 'request' | 'catchUp' | 'chain' | 'openLane' | 'closeLane'>;
  readonly targets: Targets;
  readonly tabs: Tabs;
  readonly probes: Pick<Probes, 'watch' | 'finish'>;
  readonly troubles: Pick<Troubles, 'find'>;
  readonly monitors: Pick<Monitors, 'review' | 'of'>;
  readonly lookouts: Pick<Lookouts, 'recall'>;
  readonly attachers: Pick<Attachers, 'warm'>;
  readonly clients: Clients;
  readonly commands: Commands;
  readonly cdpSessions: Pick<CdpSessions, 'emit' | 'on' | 'olderThan'>;
  readonly scope: Scope;
  readonly keeperTerms: Pick<KeeperTerms, 'downloads'>;
  readonly rules: Pick<Book, 'add' | 'methods'>;
  /** Takes one whole message from the browser, and may write into it. */
  receive(data: Uint8Array): void;
  /** The link has lost messages of this lane, and closed it. */
  overflowed(lane: number): void;
  /** The browser no longer has our CDP sessions, or soon will not. */
  close(why: CloseReason): void;
}

/** Shares one browser among clients, each of which sees only its session. This wires its parts around one state. */
export function createBroker(state: BrokerState, effects: Effects): Broker {
  const steps = new Steps(effects);
  const exchange = new Exchange(steps, { state: state.exchange, link: effects });
  const probes = new Probes(steps, { exchange, link: effects });
  const links = new FollowedLinks(steps, { state, exchange });
  const spares = new Spares(exchange);
  const attachers = new Attachers(steps, {
    attachers: state.attachers,
    exchange,
    spares,
    changed: () => keeperTerms.update(),
  });
  const viewports = viewportRules(state.viewports, exchange);

  const targets: Targets = new Targets(state.targets, steps, effects, {
    sourceOf: (tab) => links.match('tab', tab, tab.info.url),
    changed(target): void {
      monitors.update(target.info.targetId);
      forEachClient((client) => {
        for (const view of client.views.values()) {
          discovery.changed(view, target);
          autoAttach.changed(view, target);
        }
        if (targets.sees(client, target)) return;
        for (const cdp of client.cdpSessions.values()) {
          if (cdp.info.targetId === target.info.targetId && topOf(cdp) === cdp) cdpSessions.detach(cdp);
        }
      });
    },
    destroyed(target): void {
      monitors.update(target.info.targetId);
      forEachClient((client) => {
        for (const view of client.views.values()) {
          autoAttach.destroyed(view, target);
          discovery.destroyed(view, target);
        }
      });
    },
  });

  const cdpSessions: CdpSessions = new CdpSessions(steps, {
    byId: state.cdpSessionsById,
    exchange,
    spares,
    effects,
    opened(cdp): void {
      if (cdp.kind !== 'target') return;
      monitors.update(cdp.info.targetId);
      foreground.add(cdp);
      if (cdp.client.ignoresCertificateErrors)
        exchange.request(cdp, 'Security.setIgnoreCertificateErrors', { ignore: true });
    },
    closed(cdp): void {
      const { client } = cdp;
      const view = client.views.get(cdp);
      if (view) autoAttach.stop(view);
      client.views.delete(cdp);
      viewports.forget(cdp);
      foreground.remove(cdp);
      monitors.clientLeft(cdp.info.targetId);
      effects.cdpSessionClosed(cdp);
      if (cdp.id === undefined && !client.left)
        effects.end(client, { code: CloseCode.normal, reason: 'the target was closed' });
    },
  });

  const tabs = new Tabs(steps, { state, exchange, spares, targets, effects });
  const foreground = new Foreground(steps, { state, exchange, targets });
  const discovery = new Discovery(targets, cdpSessions);
  const autoAttach = new AutoAttach(steps, {
    targets,
    cdpSessions,
    attachers,
    probes,
    monitorOf: (targetId) => monitors.pageOf(targetId),
  });
  const crashes = new Crashes(steps, { state, exchange, cdpSessions, probes, effects });
  const plainLoads = new PlainLoads(state.cdpSessionsById, exchange);
  const lookouts = new Lookouts(steps, { state, exchange, effects });
  const monitors: Monitors = new Monitors(steps, { state, exchange, targets, plainLoads, lookouts });
  const troubles = new Troubles(steps, { state, exchange, targets, probes, monitors });
  const pausedRequests = new PausedRequests(exchange, effects);
  const scope = new Scope(targets, state.facts);
  const rules = new Book(targets);
  const commands = new Commands(steps, { rules, exchange, pausedRequests, effects });
  const keeperTerms: KeeperTerms = new KeeperTerms({ state, exchange, rules, commands });
  const clients = new Clients(steps, {
    clientsByLane: state.clientsByLane,
    exchange,
    targets,
    cdpSessions,
    commands,
    autoAttach,
    effects,
  });
  rules.add(new TargetRules(steps, { commands, targets, cdpSessions, discovery, autoAttach, tabs, scope, effects }));
  rules.add(new BrowserRules(steps, { exchange, commands, targets, scope, effects }));
  rules.add(pageRules(cdpSessions));
  for (const set of [viewports, troubles, pausedRequests]) rules.add(set);

  function forEachClient(work: (client: Client) => void): void {
    for (const client of state.clientsByLane.values()) steps.guard(client, () => work(client));
  }

  function route(message: BrowserMessage): void {
    const { id, method, sessionId = '' } = message;
    if (id !== undefined) return exchange.answer(message);
    if (method === 'Target.detachedFromTarget') return onDetached(eventParams<typeof method>(message).sessionId);
    if (method === FLOODED) return onFlood(eventParams(message) as Flood);
    const cdp = state.cdpSessionsById.get(sessionId);
    if (cdp) return steps.guard(cdp.client, () => onClientEvent(cdp, message));
    if (sessionId === state.control.sessionId) return onControlEvent(message);
    if (monitors.event(message)) return effects.event(message);
    cdpSessions.overhear(message);
    const attacher = attachers.find(sessionId);
    if (!attacher) effects.event(message);
    else if (method === 'Target.attachedToTarget') autoAttach.found(attacher, eventParams<typeof method>(message));
  }

  function onDetached(sessionId: string): void {
    const cdp = state.cdpSessionsById.get(sessionId);
    if (cdp) steps.guard(cdp.client, () => cdpSessions.detached(cdp));
    else exchange.detached(sessionId);
    monitors.detached(sessionId);
  }

  function onFlood({ sessionId, method, remedy }: Flood): void {
    const cdp = state.cdpSessionsById.get(sessionId);
    if (!cdp) return;
    const reason = `a page flooded the link with ${method} events`;
    const outcome = remedy === 'detach' ? 'its client was disconnected' : 'its running script, if any, was stopped';
    effects.report(cdp.client.session, 'tab.flooded', `${reason} in ${topOf(cdp).info.targetId}, so ${outcome}`);
    if (remedy === 'detach') effects.end(cdp.client, { code: CloseCode.tooSlow, reason });
  }

  /** An event that is read here has to be in `OBSERVED_EVENTS`, unless the keeper's lookouts read it too. */
  function onClientEvent(cdp: CdpSession, message: BrowserMessage): void {
    const { method } = message;
    if (cdp.state !== 'announced') return;
    // It is obeyed as the client's own command, and only an engine's may come from the browser's machine.
    if (method === RAN) return cdp.client.inKeeper ? keeperTerms.ran(cdp, eventParams(message) as Ran) : undefined;
    pausedRequests.event(cdp, method);
    if (OVERHEARD.has(method ?? '')) lookouts.overhear(cdp, message);
    if (method === 'Debugger.paused' || method === 'Debugger.resumed') cdp.atBreakpoint = method === 'Debugger.paused';
    if (method === 'Page.loadEventFired' && topOf(cdp) === cdp) tabs.refresh(cdp.info.targetId);
    if (method === 'Page.frameRequestedNavigation') {
      const { disposition, url } = eventParams<typeof method>(message);
      const source = targets.get(topOf(cdp).info.targetId);
      const tab =
        source?.owner && /^new(Tab|Window)$/.test(disposition) ? links.match('source', source, url) : undefined;
      if (source && tab && targets.get(tab.info.targetId)) targets.assign(tab, source.owner, isOpened(source));
    }
    cdpSessions.event(cdp, message);
  }

  function onControlEvent(message: BrowserMessage): void {
    const { method } = message;
    if (method === 'Target.targetCreated' || method === 'Target.targetInfoChanged') {
      targets.note(eventParams<typeof method>(message).targetInfo);
    } else if (method === 'Target.targetDestroyed') {
      targets.remove(eventParams<typeof method>(message).targetId);
    } else if (method === 'Target.targetCrashed') {
      const crash = eventParams<typeof method>(message);
      const target = targets.get(crash.targetId);
      if (target) crashes.crashed(target, crash, state.clientsByLane.values());
    } else {
      effects.event(message);
    }
  }

  return {
    ...{ steps, exchange, targets, tabs, probes, troubles, attachers, clients, commands, cdpSessions, scope, rules },
    ...{ monitors, lookouts, keeperTerms },
    receive: (data) => steps.guard(null, () => route(readMessage(data))),
    overflowed(lane): void {
      clients.overflowed(lane);
      monitors.overflowed(lane);
    },
    close(why): void {
      forEachClient((client) => effects.end(client, why));
      exchange.close();
      // With the link closed, whatever waited for a timer ends at once.
      steps.tick(Number.POSITIVE_INFINITY);
    },
  };
}
