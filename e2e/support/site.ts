import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { defer } from './cleanup.ts';
import { listen } from './ports.ts';

type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

export async function startSite(): Promise<Site> {
  const server = createServer();
  const site = new Site(await listen(server));
  server.on('request', (request, response) => site.answer(request, response));
  defer(() => server.close().closeAllConnections());
  return site;
}

/** One server under two names that Chromium treats as different sites. A path with no page shows its own name. */
export class Site {
  readonly port: number;
  /** Every request so far. */
  readonly requests: IncomingMessage[] = [];
  readonly #handlersByPath = new Map<string, Handler>();

  constructor(port: number) {
    this.port = port;
  }

  url(path = '/'): string {
    return `http://127.0.0.1:${this.port}${path}`;
  }

  twinUrl(path = '/'): string {
    return `http://localhost:${this.port}${path}`;
  }

  /** Serves `body` at `path`, as HTML unless `headers` say otherwise, and returns its URL. */
  page(path: string, body: string | Buffer, headers: Record<string, string> = {}): string {
    return this.route(path, (_, response) => send(response, body, headers));
  }

  script(path: string, source: string): string {
    return this.page(path, source, { 'content-type': 'text/javascript' });
  }

  download(path: string, body: string | Buffer): string {
    return this.page(path, body, { 'content-type': 'application/octet-stream', 'content-disposition': 'attachment' });
  }

  route(path: string, handler: Handler): string {
    this.#handlersByPath.set(path, handler);
    return this.url(path);
  }

  answer(request: IncomingMessage, response: ServerResponse): void {
    const { pathname } = new URL(request.url!, this.url());
    const handler = this.#handlersByPath.get(pathname);
    if (!handler && pathname === '/favicon.ico') return void response.writeHead(204).end();
    this.requests.push(request);
    if (handler) handler(request, response);
    else send(response, `<!doctype html><title>${pathname}</title><h1>${pathname}</h1>`);
  }
}

function send(response: ServerResponse, body: string | Buffer, headers: Record<string, string> = {}): void {
  response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store', ...headers })
    .end(body);
}
