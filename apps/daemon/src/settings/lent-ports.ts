import { ANY_PORT, allBut, loopbackPort } from '@tabhold/protocol/exposure';
import { describeSource } from '../dial/create-route.ts';
import { launchedWebsocket } from '../dial/launch/launched-route.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';

/** The ports that a session's clients lend to its tabs. A loan of every port leaves out the debugging ports that we know. */
export function lentPorts({ browser, loans: { ports } }: Session, sessions: Pick<Sessions, 'all'>): number[] {
  // A browser that we have launched has this machine's localhost as it is.
  if (browser.record.source.kind === 'launched') return [];
  return ports.includes(ANY_PORT) ? [...ports, ...sessions.all().flatMap(debuggingPortsOf).map(allBut)] : ports;
}

/** They ask for no secret, and whoever reaches one can read the state folder through its browser. */
function debuggingPortsOf({ record, browser }: Session): number[] {
  const { source } = browser.record;
  const url = source.kind === 'attached' ? describeSource(source) : launchedWebsocket(browser.memory);
  return [record.port, browser.state === 'gone' ? null : loopbackPort(url ?? '')].flatMap((port) => port || []);
}
