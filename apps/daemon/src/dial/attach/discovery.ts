import { type Address, asLocalhost, below, websocketsFor } from './addresses.ts';
import { type GetOptions, get } from './exchange.ts';
import { type Answer, notCdp, refusal } from './failures.ts';

export interface Discovery {
  /** Where the browser's websocket may be, best first. */
  websockets: Address[];
  /** The browser would not answer to the endpoint's host name. */
  hostRefused: boolean;
  /** It serves no discovery, like Chrome with its own remote-debugging switch on, which asks its user first. */
  asksUser: boolean;
}

/** Asks `/json/version` where the browser's websocket is. */
export async function discover(endpoint: Address, options: GetOptions): Promise<Discovery> {
  let base = endpoint;
  let answer = await get(below(base, '/json/version'), options);
  const hostRefused = refusesHost(answer);
  if (hostRefused) {
    base = asLocalhost(endpoint);
    answer = await get(below(base, '/json/version'), options);
  }

  const url = new URL(base.url);
  if (answer.status === 404 && answer.body === '') {
    return { websockets: [below(base, '/devtools/browser')], hostRefused, asksUser: true };
  }
  if (answer.status !== 200) throw refusal('discovery', url, answer);
  return { websockets: websocketsFor(base, advertisedIn(answer.body, url)), hostRefused, asksUser: false };
}

export function refusesHost({ status, body }: Answer): boolean {
  return status === 500 && body.includes('Host header');
}

function advertisedIn(body: string, url: URL): URL {
  const version = parseObject(body);
  const advertised = version?.webSocketDebuggerUrl;
  if (typeof advertised !== 'string') {
    const isNode = String(version?.Browser).startsWith('node.js');
    const what = isNode ? "is Node's inspector, not a browser" : 'answers HTTP, but names no browser websocket';
    throw notCdp('discovery', `${url.host} ${what}.`);
  }
  // Chromium leaves the host out when a proxy has dropped the `Host` header.
  const text = advertised.replace(/^wss?:\/\/(?=\/)/i, '');
  const parsed = URL.canParse(text, url.href) ? new URL(text, url.origin) : null;
  if (!parsed || !/^(ws|http)s?:$/.test(parsed.protocol)) {
    throw notCdp('discovery', `${url.host} advertises a websocket whose address is not a ws:// or wss:// URL.`);
  }
  parsed.hash = '';
  return parsed;
}

function parseObject(body: string): Record<string, unknown> | null {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}
