import { type Browser, chromium } from 'playwright-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { startViteApp } from '../support/vite-app.ts';
import { REGISTER, SCENARIOS, type Scenario, type Scene, serveWorker, UPDATE } from './parity-list.ts';
import { Stage } from './stage.ts';

describe.each(SOAK ? (['keeper', 'direct'] as const) : (['keeper'] as const))(
  'like localhost, on a %s link',
  (mode) => {
    // On a nearer link, short messages are not compressed.
    const stage = new Stage(mode, { delayMs: 7 });
    let near: Chromium;
    let session: any;
    const browsers = {} as Record<'near' | 'engine' | 'cdp', Browser>;
    const expose = (port: number) => stage.set(session, { expose: [stage.site.port, port] });

    beforeAll(async () => {
      [near, session] = await Promise.all([startChromium(), stage.newSession()]);
      browsers.near = (await connectPlaywright(near.url)).browser;
      browsers.engine = await chromium.connect(await stage.tabhold.text('session', 'url', session.id, '--playwright'));
      defer(() => browsers.engine.close());
    });

    async function play({ options, run }: Scenario, browser: Browser, far: Pick<Scene, 'expose' | 'browserPort'>) {
      const { site, sockets } = stage;
      const context = await browser.newContext(options);
      try {
        context.setDefaultTimeout(10_000);
        const page = await context.newPage();
        await page.goto(site.twinUrl());
        return await run({ page, context, site, sockets, ...far });
      } finally {
        await context.close();
      }
    }

    const scenarios = SCENARIOS.filter(({ byClient }) => byClient || mode === 'keeper');
    test.each(scenarios.map((one) => [one.name, one] as const))('%s', async (_, scenario) => {
      const real = await play(scenario, browsers.near, { expose: async () => {}, browserPort: near.port });
      expect(real, 'on a real localhost').toMatchObject(scenario.gives);
      const far = { expose, browserPort: stage.chromium.port };
      expect(await play(scenario, browsers.engine, far), 'with an engine').toEqual(real);
      if (!scenario.byClient && !SOAK) return;
      const { browser } = await connectPlaywright(session.cdpUrl);
      expect(await play(scenario, browser, far), 'over CDP').toEqual(real);
    });

    test('a service worker installs each time in a tab that has no client', async () => {
      serveWorker(stage.site);
      const observer = await stage.chromium.cdp();
      const { tabs } = await stage.newSession(undefined, { isolated: true });
      const inTab = (code: string) => observer.evaluate(tabs[0].targetId, code).catch(String);
      for (const name of ['a', 'b', 'c']) {
        await inTab(`location = 'http://${name}.localhost:${stage.site.port}/${name}'`);
        await expect.poll(() => inTab('document.title')).toBe(`/${name}`);
        expect(await inTab(REGISTER)).toEqual([200, 'mock']);
      }
      expect(await inTab(UPDATE)).toBe('activated');
      stage.site.script('/mocks.js', `const MOCK = 'edited'`);
      expect(await inTab(UPDATE)).toContain('Unregister it');
    });

    test("Puppeteer's page.authenticate signs in, and a client with no password gets the 401", async () => {
      stage.site.route('/private', ({ headers }, response) =>
        response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic realm="app"' }).end('text'),
      );
      const page = await (await connectPuppeteer((await stage.newSession()).cdpUrl)).newPage();
      const status = async () => (await page.goto(stage.site.twinUrl('/private'))).status();
      expect(await status()).toBe(401);
      await page.authenticate({ username: 'ann', password: 'secret' });
      expect(await status()).toBe(200);
    });

    test.runIf(mode === 'keeper')(
      'a second load of a Vite app, in a new context, sends under a tenth of the bytes and shows each edit',
      async () => {
        const app = await startViteApp();
        app.addModules(150);
        await expose(app.port);
        const load = async () => {
          const context = await browsers.engine.newContext();
          const page = await context.newPage();
          const { up, down } = stage.link.counts;
          await page.goto(app.url);
          const heading = await page.innerText('h1');
          const { counts } = stage.link;
          const bytes = counts.up - up + counts.down - down;
          await context.close();
          return { heading, bytes };
        };
        const first = await load();
        app.setHeading('other');
        await expect.poll(async () => (await fetch(`${app.url}heading.ts`)).text()).toContain('other');
        const second = await load();
        expect([first.heading, second.heading]).toEqual(['first', 'other']);
        expect(second.bytes).toBeLessThan(first.bytes / 10);
      },
    );
  },
);
