import { beforeAll, beforeEach } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

/** A browser, a site and a daemon for a group of tests, and a fresh session for each. */
export class Stage {
  chromium: Chromium;
  site: Site;
  link: FaultyLink;
  tabhold: Tabhold;
  session: any;

  constructor(readonly mode: 'direct' | 'keeper') {
    beforeAll(async () => {
      [this.chromium, this.site, this.tabhold] = await Promise.all([startChromium(), startSite(), createTabhold()]);
      this.link = await startLink(this.chromium);
      await this.tabhold.text('daemon', 'start');
      // Keeps the link from one test to the next.
      await this.tabhold.api('POST', '/v1/sessions', { attach: this.link.url, link: mode });
    });
    beforeEach(async () => {
      this.site.requests.length = 0;
      this.session = await this.newSession();
    });
  }

  get tab(): string {
    return this.session.tabs[0].targetId;
  }

  async newSession(request: object = {}): Promise<any> {
    const session = await this.tabhold.api('POST', '/v1/sessions', { attach: this.link.url, ...request });
    defer(() => this.tabhold.api('DELETE', `/v1/sessions/${session.id}`));
    return session;
  }

  set(change: object, session = this.session): Promise<any> {
    return this.tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, change);
  }

  /** Evaluates in a tab by a connection of its own, so that the session has no client. */
  async inTab(expression: string, targetId = this.tab): Promise<any> {
    return (await this.chromium.cdp()).evaluate(targetId, expression);
  }
}
