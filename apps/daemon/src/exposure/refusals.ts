import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { LATER, type Rule, type Rules, reply } from '@tabhold/broker/rule';
import type { CdpSession, Command } from '@tabhold/broker/state';
import { EXPLAIN_REFUSAL, loopbackPort, REFUSED } from '@tabhold/protocol/exposure';
import type { BrokerHost } from '../browsers/broker-host.ts';

const PROBE_MS = 5000;

interface Navigation {
  url: string;
  frameId: string;
}

/** Where a refused navigation to localhost has to do with `--expose`, its `errorText` says so. */
export function explainRefusals(broker: BrokerHost, exposedPortsOf: (sessionId: string) => number[]): void {
  let isElsewhere: boolean | undefined;

  const explain = async ({ cdp, client: { session } }: Command, { url, frameId }: Navigation): Promise<string> => {
    const port = loopbackPort(url);
    if (port === undefined) return REFUSED;
    const exposed = exposedPortsOf(session.id);
    if (exposed.includes(port)) {
      return `${REFUSED} (--expose leads to port ${port} of the daemon's machine, where nothing listens)`;
    }
    isElsewhere ??= await hasAnotherNetwork(broker, cdp, frameId).catch(() => undefined);
    if (!isElsewhere) return REFUSED;
    const flags = [...exposed, port].map((one) => `--expose ${one}`).join(' ');
    return `${REFUSED} (this browser has a localhost of its own; to reach the daemon's, run \`tabhold session set ${session.id} ${flags}\`)`;
  };
  const answerLater = (command: Command, navigation: Navigation, result: object): typeof LATER => {
    void explain(command, navigation).then((errorText) =>
      broker.core.commands.decide(command, reply({ ...result, errorText })),
    );
    return LATER;
  };

  const forEngine: Rule = (navigation, command) => answerLater(command, navigation as Navigation, {});
  broker.core.rules.add({
    rules: { [EXPLAIN_REFUSAL]: forEngine } as Rules,
    revisions: {
      'Page.navigate': (result, { url }, command) =>
        result.errorText === REFUSED ? answerLater(command, { url, frameId: result.frameId }, result) : undefined,
    },
  });
}

/** An endpoint on loopback may be a tunnel or a container, so the browser is asked to call a port that we have just opened. */
async function hasAnotherNetwork(broker: BrokerHost, cdp: CdpSession, frameId: string): Promise<boolean | undefined> {
  let reached = false;
  const server = createServer((socket) => {
    reached = true;
    socket.destroy();
  });
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const options = { disableCache: true, includeCredentials: false };
    const loading = broker.call('Network.loadNetworkResource', { frameId, url, options }, cdp);
    const answered = await broker.answeredWithin(loading, PROBE_MS, cdp.client.home);
    if (reached) return false;
    return (answered && (await loading).resource.netErrorName === REFUSED) || undefined;
  } finally {
    server.close();
  }
}
