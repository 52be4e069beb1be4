import { createServer, type IncomingMessage } from 'node:http';
import { beforeAll } from 'vitest';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Chromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { type FaultyLink, type Shape, startLink } from '../support/faulty-link.ts';
import { startChromiumElsewhere } from '../support/own-network.ts';
import { listen } from '../support/ports.ts';
import { Site } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

/** A browser with a network of its own, a daemon, and a site that only the daemon can reach. */
export class Stage {
  chromium: Chromium;
  link: FaultyLink;
  tabhold: Tabhold;
  site: Site;
  /** The site's websockets, which echo, oldest first. */
  readonly sockets: { socket: WebSocket; request: IncomingMessage }[] = [];

  constructor(
    readonly mode: 'direct' | 'keeper',
    shape?: Shape,
  ) {
    beforeAll(async () => {
      [this.chromium, this.tabhold] = await Promise.all([startChromiumElsewhere(), createTabhold()]);
      [this.link, this.site] = await Promise.all([startLink(this.chromium, shape), this.#startSite()]);
      // Keeps the link from one test to the next.
      await this.tabhold.newSession('--attach', this.link.url, '--link', mode);
    });
  }

  async newSession(settings: object = { expose: [this.site.port] }, request: object = {}): Promise<any> {
    const session = await this.tabhold.api('POST', '/v1/sessions', { attach: this.link.url, ...request });
    defer(() => this.tabhold.api('DELETE', `/v1/sessions/${session.id}`));
    await this.set(session, settings);
    return session;
  }

  set(session: any, change: object): Promise<any> {
    return this.tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, change);
  }

  async #startSite(): Promise<Site> {
    const server = createServer();
    const site = new Site(await listen(server));
    server.on('request', (request, response) => site.answer(request, response));
    new WebSocketServer({ server }).on('connection', (socket, request) => {
      this.sockets.push({ socket, request });
      socket.on('message', (data, binary) => socket.send(data, { binary })).on('error', () => {});
    });
    defer(() => server.close().closeAllConnections());
    return site;
  }
}
