import type { PlaywrightScenario } from '../scenario.ts';

export const networkScenarios: PlaywrightScenario[] = [
  {
    name: 'routes fulfil, abort and change requests',
    async run({ page, site }) {
      site.route('/echo', (request, response) => response.end(request.headers['x-added']));
      await page.route('**/faked', (route) => route.fulfill({ body: 'fake' }));
      await page.route('**/blocked', (route) => route.abort());
      await page.route('**/echo', (route) => route.continue({ headers: { 'x-added': 'added' } }));
      await page.goto(site.url('/routed'));
      return page.evaluate(() =>
        Promise.all(
          ['/faked', '/blocked', '/echo'].map((path) =>
            fetch(path).then(
              (reply) => reply.text(),
              () => 'failed',
            ),
          ),
        ),
      );
    },
    expected: ['fake', 'failed', 'added'],
  },
  {
    name: "a context's route covers a cross-site iframe's requests",
    async run({ context, page, site }) {
      await context.route('**/data.js', (route) => route.fulfill({ body: 'document.title = "routed"' }));
      site.page('/embedded', '<script src=/data.js></script>');
      await page.goto(site.page('/embedder', `<iframe src="${site.twinUrl('/embedded')}"></iframe>`));
      return page.frames()[1].title();
    },
    expected: 'routed',
  },
  {
    name: 'requests and responses show their bodies and headers',
    async run({ page, site }) {
      const url = site.route('/api', (request, response) =>
        request.pipe(response.writeHead(201, { 'x-token': request.headers['x-token'] })),
      );
      await page.setExtraHTTPHeaders({ 'x-token': 't1' });
      await page.goto(site.url('/caller'));
      const [response] = await Promise.all([
        page.waitForResponse(url),
        page.evaluate(`fetch("/api", { method: "POST", body: '{"n":1}' }).then((reply) => reply.text())`),
      ]);
      return [
        response.status(),
        response.request().postData(),
        await response.json(),
        await response.headerValue('x-token'),
      ];
    },
    expected: [201, '{"n":1}', { n: 1 }, 't1'],
  },
  {
    name: 'a context goes offline and comes back',
    async run({ context, page, site }) {
      await page.goto(site.url('/online'));
      const reach = () => page.evaluate('fetch("/ping").then(() => "reached", () => "failed")');
      await context.setOffline(true);
      const offline = await reach();
      await context.setOffline(false);
      return [offline, await reach()];
    },
    expected: ['failed', 'reached'],
  },
  {
    name: 'cookies are set, read and cleared',
    needs: ['cookies'],
    async run({ context, page, site }) {
      await context.addCookies([{ name: 'given', value: '1', url: site.url() }]);
      await page.goto(site.page('/cookies', 'ok', { 'set-cookie': 'served=2' }));
      const inPage = await page.evaluate('document.cookie');
      const inJar = (await context.cookies(site.url())).map(({ name }) => name).sort();
      await context.clearCookies();
      return [inPage, inJar, await page.evaluate('document.cookie')];
    },
    expected: ['given=1; served=2', ['given', 'served'], ''],
  },
];
