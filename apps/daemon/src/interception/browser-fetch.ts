import { answer, forward, LATER, type Rule, reply, type Verdict } from '@tabhold/broker/rule';
import type { CdpSession, Command } from '@tabhold/broker/state';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import type { BrokerHost, TabGate } from '../browsers/broker-host.ts';
import type { SessionFeature } from '../sessions/feature.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { Interception } from './interception.ts';

const NOT_ENABLED = { code: CdpErrorCode.failed, message: 'Fetch domain is not enabled' };

/**
 * The `Fetch` domain at browser level. Chromium's own would pause the requests of every session and of the browser's
 * user, so each CDP session that enables it gets an `Interception` of the tabs that its client sees.
 */
export function browserFetch(sessions: Sessions): SessionFeature & { addRules(broker: BrokerHost): void } {
  const byCdpSession = new Map<CdpSession, Interception>();
  const tabGate = (session: Session): TabGate | undefined =>
    gateOf([...byCdpSession.values()].filter((one) => one.session === session));

  const addRules = (broker: BrokerHost): void => {
    const { commands, rules } = broker.core;
    const later = (command: Command, work: Promise<unknown>): Verdict => {
      work.then(
        (result) => commands.decide(command, answer({ result: result ?? {} })),
        (thrown) => commands.fail(command, thrown),
      );
      return LATER;
    };

    const onFetch: Rule = (params, command) => {
      const { cdp, method } = command;
      let interception = byCdpSession.get(cdp);
      if (method === 'Fetch.enable') {
        interception ??= new Interception(sessions.find(cdp.client.session.id), broker, cdp);
        byCdpSession.set(cdp, interception);
        return later(command, interception.enable(params ?? {}));
      }
      if (method === 'Fetch.disable') {
        byCdpSession.delete(cdp);
        return interception ? later(command, interception.disable()) : reply();
      }
      return interception
        ? later(command, interception.onRequest(method, params ?? {}))
        : answer({ error: NOT_ENABLED });
    };

    const onStream: Rule = (params, command) => {
      const work = byCdpSession.get(command.cdp)?.onStream(command.method, params);
      return work ? later(command, work) : forward();
    };

    rules.add({
      rules: {},
      ruleFor: ({ cdp, method }) => {
        if (cdp.kind !== 'browser') return undefined;
        if (method.startsWith('Fetch.')) return onFetch;
        return method.startsWith('IO.') && byCdpSession.has(cdp) ? onStream : undefined;
      },
    });
    broker.on('cdpSessionClosed', (cdp) => {
      byCdpSession.get(cdp)?.close();
      byCdpSession.delete(cdp);
    });
  };
  return { tabGate, addRules };
}

/** The first request of a tab that is made with a URL would not wait for us. */
function gateOf(interceptions: Interception[]): TabGate | undefined {
  if (interceptions.length === 0) return undefined;
  return async (targetId) => {
    const outcomes = await Promise.allSettled(interceptions.map((one) => one.covering(targetId)));
    return outcomes.some(({ status }) => status === 'fulfilled');
  };
}
