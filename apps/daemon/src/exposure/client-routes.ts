/**
 * A request visits the CDP sessions that intercept it from the newest to the oldest. So a client that was on a tab
 * before the ports were exposed comes after the daemon, and would never see a request that the daemon answers.
 */
import type { CdpSession } from '@tabhold/broker/state';
import type { BrokerHost } from '../browsers/broker-host.ts';

const intercepting = new WeakSet<CdpSession>();

export function noteClientRoutes(broker: BrokerHost): void {
  broker.core.rules.add({
    rules: {},
    followUps: {
      'Fetch.enable': (_result, _params, { cdp }) => intercepting.add(cdp),
      'Fetch.disable': (_result, _params, { cdp }) => intercepting.delete(cdp),
    },
  });
}

export function hasRoutesAfter(broker: BrokerHost, sessionId: string | undefined): boolean {
  return broker.core.cdpSessions.olderThan(sessionId ?? '').some((cdp) => intercepting.has(cdp));
}
