// What stands between a daemon and a browser in the field, on loopback.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { WebSocket, WebSocketServer } from 'ws';
import type { Chromium } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';

export interface Seen {
  kind: 'discovery' | 'upgrade';
  url: string;
  /** Every value of each header, so that a repeated one shows. */
  headers: Record<string, string[] | undefined>;
}

export interface Certificate {
  file: string;
  cert: Buffer;
  key: Buffer;
}

export interface GatewayOptions {
  /** Serves the browser only under this path. */
  prefix?: string;
  /** Of its websocket, in place of Chromium's own. */
  path?: string;
  tls?: Certificate;
  compress?: boolean;
  /** What discovery says in place of Chromium's own URL, given its path. */
  advertise?(path: string, port: number): string;
  /** The status with which to refuse a request. */
  refuse?(request: Seen): number | false | undefined;
  /** Sent with each refusal. */
  retryAfter?: string;
  /** Leads an upgrade on any path to the browser's websocket. */
  anyPath?: boolean;
  /** Sees each command, and keeps it from the browser by returning true. */
  intercept?(command: any, daemon: WebSocket): unknown;
}

/** Listens until clean-up. Returns the port. */
export async function serve(server: Server, host = '127.0.0.1'): Promise<number> {
  const port = await freePort();
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, host), 'listening');
  defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return port;
}

/** A reverse proxy in front of a real browser, like a hosted provider's. */
export async function startGateway(chromium: Chromium, options: GatewayOptions = {}) {
  const { prefix = '', tls, compress = true, advertise = (path) => `ws://127.0.0.1:1${path}` } = options;
  const requests: Seen[] = [];
  const websockets = new WebSocketServer({ noServer: true, perMessageDeflate: compress });
  const browserPath = () => options.path ?? new URL(chromium.wsUrl).pathname;
  const refusalOf = (kind: Seen['kind'], { url = '', headersDistinct }: IncomingMessage, path: string) => {
    const seen = { kind, url, headers: headersDistinct };
    requests.push(seen);
    return options.refuse?.(seen) || (url.split('?')[0] !== prefix + path && 404);
  };

  const asked = options.retryAfter ? { 'retry-after': options.retryAfter } : {};
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('request', (request, response) => {
    const status = refusalOf('discovery', request, '/json/version');
    // Servers do quote what they were sent.
    if (status) response.writeHead(status, asked).end(JSON.stringify([request.url, request.headers]));
    else response.end(JSON.stringify({ webSocketDebuggerUrl: advertise(browserPath(), port) }));
  });
  server.on('upgrade', (request, socket, head) => {
    const status = refusalOf('upgrade', request, options.anyPath ? request.url : browserPath());
    const lines = Object.entries(asked).map(([name, value]) => `${name}: ${value}\r\n`);
    if (status) return socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('')}\r\n${request.url}`);
    const browser = new WebSocket(chromium.wsUrl, { perMessageDeflate: false }).on('error', () => socket.destroy());
    socket.on('close', () => browser.terminate());
    browser.on('open', () => {
      websockets.handleUpgrade(request, socket, head, (daemon) => {
        browser.on('message', (data) => daemon.send(data, { binary: false })).on('close', () => daemon.terminate());
        daemon.on('error', () => {});
        daemon.on('message', (data) => {
          if (options.intercept?.(JSON.parse(data.toString()), daemon) !== true) browser.send(data, { binary: false });
        });
      });
    });
  });
  const port = await serve(server);
  return { port, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, requests, clients: websockets.clients };
}

/** A forward proxy for which every host is loopback. `tunnels` lists what it was asked for. */
export async function startProxy(credentials: string) {
  const tunnels: string[] = [];
  const server = createServer().on('connect', (request, near) => {
    tunnels.push(request.url ?? '');
    if (request.headers['proxy-authorization'] !== `Basic ${btoa(credentials)}`) {
      return near.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    }
    const far = connect(Number(request.url?.split(':').at(-1)), '127.0.0.1', () => {
      near.write('HTTP/1.1 200 OK\r\n\r\n');
      near.pipe(far).pipe(near);
    });
    far.on('error', () => near.destroy());
    near.on('close', () => far.destroy());
  });
  return { port: await serve(server), tunnels };
}

/** A web server that gives every request the same answer. Returns its endpoint. */
export async function answering(status: number, body: string, headers: Record<string, string> = {}): Promise<string> {
  const server = createServer((_, response) => response.writeHead(status, headers).end(body));
  return `127.0.0.1:${await serve(server)}`;
}

/** A websocket server that is no browser. Returns its URL. */
export async function echoServer(): Promise<string> {
  const server = createServer();
  new WebSocketServer({ server }).on('connection', (socket) => socket.on('message', (data) => socket.send(`${data}`)));
  return `ws://127.0.0.1:${await serve(server)}`;
}

/** Signed by itself, so its file is also its authority's. */
export function createCertificate(...names: string[]): Certificate {
  const folder = scratchFolder();
  const [file, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ');
  const subject = ['-subj', `/CN=${names[0]}`, '-addext', `subjectAltName=${names.map((name) => `DNS:${name}`)}`];
  execFileSync('openssl', [...request, ...subject, '-keyout', keyFile, '-out', file], { stdio: 'pipe' });
  return { file, cert: readFileSync(file), key: readFileSync(keyFile) };
}
