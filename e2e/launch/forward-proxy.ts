import { createServer, type IncomingMessage, request } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { serve } from '../endpoints/servers.ts';

export type ForwardProxy = Awaited<ReturnType<typeof startForwardProxy>>;

/** A proxy that asks for a password, and knows one place: `site.test`, which is this port on loopback. */
export async function startForwardProxy(site: { port: number }, credentials: string) {
  const proxy = {
    port: 0,
    passed: [] as string[],
    /** A path for which even the right password is refused. */
    refuses: '',
    /** What it answers for another place, if it does so before it asks for the password. */
    turnsAway: '',
    hosts: new Set<string>(),
  };
  const refusalOf = ({ headers }: IncomingMessage, url: URL): string | undefined => {
    proxy.hosts.add(url.hostname);
    if (proxy.turnsAway && url.hostname !== 'site.test') return proxy.turnsAway;
    if (
      headers['proxy-authorization'] !== `Basic ${Buffer.from(credentials).toString('base64')}` ||
      url.pathname === proxy.refuses
    ) {
      return '407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="test"';
    }
    if (url.host !== `site.test:${site.port}`) return '502 Bad Gateway';
    proxy.passed.push(url.pathname);
  };
  const ending = (refusal: string) => `HTTP/1.1 ${refusal}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`;

  const server = createServer((incoming, response) => {
    const url = new URL(incoming.url!);
    const refusal = refusalOf(incoming, url);
    if (refusal) return incoming.socket.end(ending(refusal));
    const { 'proxy-authorization': _, ...headers } = incoming.headers;
    const options = { host: '127.0.0.1', port: site.port, path: url.pathname, method: incoming.method, headers };
    const outgoing = request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers)));
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  server.on('connect', (incoming, near) => {
    const refusal = refusalOf(incoming, new URL(`http://${incoming.url}/CONNECT`));
    if (refusal) return near.end(ending(refusal));
    const far = connect(site.port, '127.0.0.1', () => {
      near.write('HTTP/1.1 200 OK\r\n\r\n');
      near.pipe(far).pipe(near);
    });
    far.on('error', () => near.destroy());
    near.on('close', () => far.destroy());
  });
  proxy.port = await serve(server);
  return proxy;
}

/** A SOCKS5 proxy that knows the same one place. `passed` lists the names that it was given to look up. */
export async function startSocksProxy(site: { port: number }) {
  const passed: string[] = [];
  const server = createTcpServer((near) => {
    near.once('data', () => {
      near.write(Buffer.from([5, 0]));
      near.once('data', (asked) => {
        const name = asked.toString('latin1', 5, asked.length - 2);
        if (name !== 'site.test') return near.destroy();
        passed.push(name);
        const far = connect(site.port, '127.0.0.1').on('error', () => near.destroy());
        near.on('close', () => far.destroy()).write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        near.pipe(far).pipe(near);
      });
    });
  });
  return { port: await serve(server), passed };
}
