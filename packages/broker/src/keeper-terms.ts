import type { Method } from '@tabhold/protocol/cdp/types';
import { bytesOf } from '@tabhold/protocol/cdp/utf8';
import type { Commands, RuleBook } from './commands.ts';
import type { Exchange } from './exchange.ts';
import { type Ran, SET_TERMS, type Terms } from './own-contexts.ts';
import { COPY_ID } from './reach.ts';
import { type BrokerState, type CdpSession, type Client, type Command, ROOT } from './state.ts';

interface Uses {
  state: Pick<BrokerState, 'facts' | 'control' | 'attachers' | 'clientsByLane'>;
  exchange: Pick<Exchange, 'send'>;
  rules: Pick<RuleBook, 'followUpFor'>;
  commands: Pick<Commands, 'receive'>;
}

/** Tells the keeper what it needs to act for the engines in it, and catches up with what it has done. */
export class KeeperTerms {
  /** Until the broker's host sets it, an engine's download policies cross the link. */
  downloads: Terms['downloads'];
  readonly #toldByClient = new WeakMap<Client, string>();

  constructor(private readonly uses: Uses) {}

  /** After any change of the attachers. On the control lane, so that no later command finds the old terms. */
  update(): void {
    for (const client of this.uses.state.clientsByLane.values()) {
      if (!client.inKeeper || client.left || client.home.sessionId === undefined) continue;
      const terms = JSON.stringify(this.#termsOf(client));
      if (this.#toldByClient.get(client) === terms) continue;
      this.#toldByClient.set(client, terms);
      this.uses.exchange.send({ ...ROOT, sessionId: client.home.sessionId }, SET_TERMS, bytesOf(terms));
    }
  }

  /** A command whose rule has no follow-up passes that rule again, with an answer that nobody waits for. */
  ran(cdp: CdpSession, { method, params, result }: Ran): void {
    const { rules, commands } = this.uses;
    const { client } = cdp;
    const followUp = rules.followUpFor(method as Method);
    if (followUp) followUp(result as never, params as never, { client, cdp, method } as Command);
    else commands.receive(client, bytesOf(JSON.stringify({ id: COPY_ID, method, params })));
  }

  #termsOf(engine: Client): Terms {
    const { facts, control, attachers } = this.uses.state;
    const terms: Terms = {
      control: control.sessionId,
      attacher: undefined,
      guards: [],
      fellows: [],
      makesContexts: engine.session.options.proxy === undefined,
      personal: facts.personal,
      downloads: this.downloads,
    };
    for (const { sessionId, viewsBySession } of attachers) {
      const cdp = viewsBySession.get(engine.session)?.cdp;
      if (!cdp || sessionId === undefined) continue;
      if (cdp === engine.home) terms.attacher = sessionId;
      else if (cdp.client === engine || cdp.client.allContexts) terms.guards.push(sessionId);
      else terms.fellows.push(sessionId);
    }
    return terms;
  }
}
