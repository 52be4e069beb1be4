import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import http from 'node:http';
import https, { type RequestOptions } from 'node:https';
import type { LookupFunction } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { TaskParams } from '@tabhold/protocol/engine/tasks';
import { trustedAuthorities, trustedCertificates } from '../../dial/attach/network.ts';
import { isOwnMachine } from '../../host/own-machine.ts';

type Request = TaskParams<'request'>;

/** A TLS session that is resumed shows no certificate, and not every version of Playwright allows for that. */
const KEEP_ALIVE = { keepAlive: true, timeout: 5000, maxCachedSessions: 0 };
/** Node would give up an address after 250 ms, which a far server needs. */
const EVERY_ADDRESS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 5000 };

interface Terms {
  isKept: boolean;
  /** If set, a name that leads to the daemon's own machine fails with it. */
  ownMachineError: Error | undefined;
}

/** How an engine's requests reach their servers: as those of Playwright's own server do. */
export class Connections {
  readonly #agents = { http: pooled(new http.Agent(KEEP_ALIVE)), https: pooled(new https.Agent(KEEP_ALIVE)) };

  async optionsFor(request: Request, { isKept, ownMachineError }: Terms): Promise<RequestOptions> {
    const { url, method, headers, pool, proxy, rejectUnauthorized = true } = request;
    const isSecure = new URL(url).protocol === 'https:';
    const direct = isKept && this.#agents[isSecure ? 'https' : 'http'];
    return {
      method,
      headers,
      rejectUnauthorized,
      agent: proxy ? await tunnelThrough(proxy) : direct,
      lookup: lookUpBothFamilies(ownMachineError),
      ...{ pool, ...EVERY_ADDRESS },
      ...(isSecure && tlsOptionsOf(request)),
    };
  }

  close(): void {
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }
}

/** An agent shares a connection among the requests to which it gives one name. */
function pooled(agent: http.Agent): http.Agent {
  const named = agent as unknown as { getName(options: Pick<Request, 'pool'>): string };
  const nameOf = named.getName.bind(agent);
  named.getName = (options) => `${nameOf(options)}:${options.pool}`;
  return agent;
}

/**
 * Node's own lookup leaves out a family in which this machine has no outer address, and with it a server on `::1`.
 * The addresses that are checked are the very ones that are then dialled.
 */
function lookUpBothFamilies(ownMachineError: Error | undefined): LookupFunction {
  async function find(hostname: string): Promise<LookupAddress[]> {
    const lookups = [6, 4].map((family) => lookup(hostname, { all: true, family }));
    const found = (await Promise.all(lookups.map((each) => each.catch(() => [])))).flat();
    if (ownMachineError && found.some(({ address }) => isOwnMachine(address))) throw ownMachineError;
    return found.length > 0 ? found : Promise.race(lookups);
  }
  return (hostname, { all }, done) =>
    void find(hostname).then(
      (found) => {
        // A SOCKS 4 proxy is given one address, and knows only IPv4.
        const one = found.find(({ family }) => family === 4) ?? (found[0] as LookupAddress);
        if (all) done(null, found);
        else done(null, one.address, one.family);
      },
      (error) => done(error, []),
    );
}

/** As Playwright does, also for plain HTTP. */
async function tunnelThrough(proxy: string): Promise<http.Agent> {
  const { proxies } = await import('proxy-agent');
  const Tunnel = await proxies[new URL(proxy).protocol.slice(0, -1) as keyof typeof proxies][1]();
  return new Tunnel(proxy as never);
}

/** Node reads its further authorities as it starts, which is before the `extraCaCerts` setting is known. */
function tlsOptionsOf({
  certificates,
}: Request): Pick<ConnectionOptions, 'secureContext' | 'ca' | 'cert' | 'key' | 'pfx'> {
  if (certificates.length === 0) return { secureContext: trustedAuthorities() };
  const bytes = (base64: string): Buffer => Buffer.from(base64, 'base64');
  return {
    ca: trustedCertificates(),
    cert: certificates.flatMap(({ cert }) => (cert ? [bytes(cert)] : [])),
    key: certificates.flatMap(({ key, passphrase }) => (key ? [{ pem: bytes(key), passphrase }] : [])),
    pfx: certificates.flatMap(({ pfx, passphrase }) => (pfx ? [{ buf: bytes(pfx), passphrase }] : [])),
  };
}
