/** What the daemon and its script in a session's pages agree on, to carry connections to exposed ports. */

/** The CDP binding by which a page speaks to the daemon. */
export const BINDING = '__tabholdExposure';
/** The key, for `Symbol.for`, under which the script keeps its `PageEnd` on the global object. */
export const PAGE_END = 'tabhold.exposure';

/** Websocket close codes, which also say how a streamed body ended. */
export const FINISHED = 1000;
export const BROKEN = 1006;

export interface PageConfig {
  ports: number[];
  /** Changes when the daemon has lost the connections that it carried. */
  epoch: string;
}

/** Binary data is in base64. */
export interface Data {
  type: 'data';
  data: string;
  binary: boolean;
}

export type FromPage =
  | { type: 'open'; url: string; protocols: string[]; userAgent: string }
  | { type: 'read'; ticket: string }
  /** It is closed as `FINISHED` if the server still has the scripts that this service worker was given. */
  | { type: 'checkWorker'; url: string }
  | { type: 'close'; code?: number; reason?: string }
  | Data;

export type ToPage = { type: 'opened'; protocol: string } | { type: 'closed'; code: number; reason: string } | Data;

export interface PageEnd {
  configure(config: PageConfig): void;
  receive(id: number, messages: ToPage[]): void;
}

const LOOPBACK = /^((.+\.)?localhost|127\.0\.0\.1|\[::1\])$/;

/** The port of an HTTP or websocket URL that names the machine that it is used on. */
export function loopbackPort(url: string): number | undefined {
  try {
    const { protocol, hostname, port } = new URL(url);
    if (!/^(http|ws)s?:$/.test(protocol) || !LOOPBACK.test(hostname)) return undefined;
    return Number(port || (protocol.endsWith('s:') ? 443 : 80));
  } catch {
    return undefined;
  }
}

/** In a list of exposed ports, it stands for all of them, as Playwright's `exposeNetwork: '<loopback>'` asks. */
export const ANY_PORT = 0;

/** In a list of exposed ports, it leaves this one out of `ANY_PORT`. */
export const allBut = (port: number): number => -port;

export function isExposed(ports: readonly number[], url: string): boolean {
  const port = loopbackPort(url);
  if (port === undefined) return false;
  return ports.includes(port) || (ports.includes(ANY_PORT) && !ports.includes(allBut(port)));
}

/** What Chromium's `Page.navigate` reports when nothing listens. */
export const REFUSED = 'net::ERR_CONNECTION_REFUSED';
/** By this command an engine in the browser, whose navigations bypass the daemon, asks for a fuller `errorText`. */
export const EXPLAIN_REFUSAL = 'Tabhold.explainRefusal';
