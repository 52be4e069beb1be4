import type { IncomingMessage } from 'node:http';
import type { Cdp } from '../support/cdp.ts';
import { type Site, startSite } from '../support/site.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

/** The daemon writes the names of headers in lower case. */
export function isByBrowser({ rawHeaders }: IncomingMessage): boolean {
  return rawHeaders.includes('Sec-Fetch-Mode');
}

/**
 * A session's tab on an exposed port, which keeps trying a blocked host. The browser shares the test's network, so
 * whatever it sends by itself arrives too. `cdp` leads straight to the browser, and so works with no daemon.
 */
export class GuardedPage {
  static async open(tabhold: Tabhold, session: any, cdp: Cdp): Promise<GuardedPage> {
    const [site, blocked] = await Promise.all([startSite(), startSite()]);
    const page = new GuardedPage(site, blocked, cdp, session.tabs[0].targetId);
    site.route('/slow', () => {});
    // First: Chromium keeps a document that the daemon has brought from other ports of loopback, whatever the policy.
    await page.evaluate(`void (location = '${page.url('/')}')`);
    await until('the page', () => page.evaluate(`location.port === '${site.port}'`).catch(() => false));
    const settings = { blockDomains: ['127.0.0.1'], expose: [site.port] };
    const { notices } = await tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, settings);
    if (notices.length > 0) throw new Error(notices.join());
    return page;
  }

  private constructor(
    readonly site: Site,
    readonly blocked: Site,
    readonly cdp: Cdp,
    readonly tab: string,
  ) {}

  url(path: string): string {
    return `http://localhost:${this.site.port}${path}`;
  }

  evaluate(expression: string): Promise<any> {
    return this.cdp.evaluate(this.tab, expression);
  }

  async pollBlocked(): Promise<void> {
    const host = `127.0.0.1:${this.blocked.port}`;
    await this.evaluate(`void setInterval(() => {
      fetch('http://${host}/poll', { mode: 'no-cors' }).catch(() => {});
      if (!(window.socket?.readyState === 0)) window.socket = new WebSocket('ws://${host}/socket');
    }, 25)`);
  }

  /** Starts a request, whose outcome `outcome` gives. */
  async send(method: string, path: string): Promise<void> {
    const sending = `fetch('${path}', { method: '${method}', cache: 'no-store' }).then((it) => it.status, () => 'failed')`;
    await this.evaluate(`void ((window.sent ??= {})['${method} ${path}'] = ${sending})`);
  }

  outcome(method: string, path: string): Promise<number | 'failed'> {
    return this.evaluate(
      `Promise.race([sent['${method} ${path}'], new Promise((done) => setTimeout(done, 8000, 'waits'))])`,
    );
  }

  /** A POST and a GET that the server has, and does not answer. */
  async sendSlow(path: string): Promise<void> {
    await Promise.all([this.send('POST', path), this.send('GET', path)]);
    await until('the slow requests', () => this.received(path).length === 2);
  }

  outcomes(path: string): Promise<unknown[]> {
    return Promise.all([this.outcome('POST', path), this.outcome('GET', path)]);
  }

  /** The methods of the requests for this path. Those that the browser sent by itself are marked. */
  received(path: string): string[] {
    return this.site.requests
      .filter(({ url }) => url === path)
      .map((request) => `${request.method}${isByBrowser(request) ? ' by the browser' : ''}`)
      .sort();
  }

  leaks(): string[] {
    return this.blocked.requests.map(({ url }) => url);
  }
}
