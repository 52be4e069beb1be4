import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { LATER, type Rule, type Rules, reply } from '@tabhold/broker/rule';
import type { CdpSession, Command } from '@tabhold/broker/state';
import { ANY_PORT, EXPLAIN_REFUSAL, isExposed, loopbackPort, REFUSED } from '@tabhold/protocol/exposure';
import type { Protocol } from 'devtools-protocol';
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
    const exposed = exposedPortsOf(session.id);
    if (isElsewhere === false && exposed.length === 0) return REFUSED;
    const refusedUrl = (await unreachableUrlOf(broker, cdp, frameId).catch(() => undefined)) ?? url;
    const port = loopbackPort(refusedUrl);
    if (port === undefined) return REFUSED;
    if (isExposed(exposed, refusedUrl)) {
      return `${REFUSED} (--expose leads to port ${port} of the daemon's machine, where nothing listens)`;
    }
    isElsewhere ??= await hasAnotherNetwork(broker, cdp, frameId).catch(() => undefined);
    if (isElsewhere === false) return REFUSED;
    const flags = [...exposed.filter((one) => one > ANY_PORT), port].map((one) => `--expose ${one}`).join(' ');
    return `${REFUSED} (this browser ${isElsewhere ? 'has' : 'may have'} a localhost of its own; to reach the daemon's, run \`tabhold session set ${session.id} ${flags}\`)`;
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

/** After a redirect, it is not the one that was asked for. Chromium answers once the frame shows its error page. */
async function unreachableUrlOf(broker: BrokerHost, cdp: CdpSession, frameId: string): Promise<string | undefined> {
  const within = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string | undefined =>
    frame.id === frameId ? frame.unreachableUrl : childFrames.map(within).find(Boolean);
  const asking = broker.call('Page.getFrameTree', undefined, cdp);
  return (await broker.answeredWithin(asking, PROBE_MS, cdp.client.home))
    ? within((await asking).frameTree)
    : undefined;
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
