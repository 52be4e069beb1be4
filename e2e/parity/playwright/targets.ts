import type { PlaywrightScenario } from '../scenario.ts';

const REPORT_SEED = '<script>document.title = "seed " + window.seed</script>';

export const targetScenarios: PlaywrightScenario[] = [
  {
    name: 'a cross-site iframe takes input and an init script',
    async run({ page, site }) {
      site.page('/inner', `<input>${REPORT_SEED}<button onclick="this.textContent = document.title">Go</button>`);
      await page.addInitScript('window.seed = 1');
      await page.goto(site.page('/outer', `<iframe src="${site.twinUrl('/inner')}"></iframe>`));
      const frame = page.frameLocator('iframe');
      await frame.locator('input').fill('inside');
      await frame.locator('button').press('Enter');
      return [await frame.locator('input').inputValue(), await frame.locator('button').textContent()];
    },
    expected: ['inside', 'seed 1'],
  },
  {
    name: 'nested cross-site iframes come and go',
    async run({ page, site }) {
      site.page('/middle', `<iframe src="${site.url('/deepest')}"></iframe>`);
      await page.goto(site.page('/top', `<iframe src="${site.twinUrl('/middle')}"></iframe>`));
      const deepest = await page.frameLocator('iframe').frameLocator('iframe').locator('h1').textContent();
      const before = page.frames().length;
      await Promise.all([
        page.waitForEvent('framedetached'),
        page.evaluate('document.querySelector("iframe").remove()'),
      ]);
      await page.evaluate('0');
      return [deepest, before, page.frames().length];
    },
    expected: ['/deepest', 3, 1],
  },
  {
    name: 'a window.open popup runs the init script first and knows its opener',
    async run({ context, page, site }) {
      await context.addInitScript('window.seed = 2');
      await page.goto(site.url('/opener'));
      const url = site.page('/popup', REPORT_SEED);
      const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate(`void open("${url}")`)]);
      await popup.waitForLoadState();
      return [await popup.title(), await popup.evaluate('opener.document.title'), (await popup.opener()) === page];
    },
    expected: ['seed 2', '/opener', true],
  },
  {
    name: 'a noopener popup runs the init script first',
    async run({ context, page, site }) {
      await context.addInitScript('window.seed = 3');
      site.page('/popup', REPORT_SEED);
      await page.goto(site.page('/link', `<a href="${site.twinUrl('/popup')}" target=_blank rel=noopener>Open</a>`));
      const [popup] = await Promise.all([context.waitForEvent('page'), page.click('a')]);
      await popup.waitForLoadState();
      return [await popup.title(), await popup.evaluate('opener')];
    },
    expected: ['seed 3', null],
  },
  {
    name: "a popup's popup is seen, and so is its closing itself",
    async run({ context, page }) {
      const before = context.pages().length;
      const [child] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open()')]);
      const [grandchild] = await Promise.all([child.waitForEvent('popup'), child.evaluate('void (kid = open())')]);
      const opened = context.pages().length - before;
      await Promise.all([grandchild.waitForEvent('close'), child.evaluate('kid.close()')]);
      return [opened, context.pages().length - before];
    },
    expected: [2, 1],
  },
  {
    name: 'a worker is announced, evaluated in and closed',
    async run({ page, site }) {
      await page.goto(site.url('/with-worker'));
      const url = site.script('/worker.js', 'self.answer = 42; postMessage("up")');
      const started = `new Promise((resolve) => { (window.worker = new Worker("${url}")).onmessage = (event) => resolve(event.data) })`;
      const [worker, said] = await Promise.all([page.waitForEvent('worker'), page.evaluate(started)]);
      const answer = await worker.evaluate('answer');
      await Promise.all([new Promise((closed) => worker.once('close', closed)), page.goto('about:blank')]);
      return [said, answer, page.workers().length];
    },
    expected: ['up', 42, 0],
  },
  {
    name: 'a shared worker runs',
    async run({ page, site }) {
      await page.goto(site.url('/with-shared-worker'));
      const url = site.script('/shared.js', 'onconnect = ({ ports }) => ports[0].postMessage("shared")');
      return page.evaluate(
        `new Promise((resolve) => { new SharedWorker("${url}").port.onmessage = (event) => resolve(event.data) })`,
      );
    },
    expected: 'shared',
  },
  {
    name: 'a service worker is announced, evaluated in and answers requests',
    needs: ['service-workers'],
    async run({ context, page, site }) {
      const source = `self.onactivate = () => clients.claim();
        self.onfetch = (event) => event.respondWith(new Response(self.answer))`;
      const url = site.script('/app/service.js', source);
      await page.goto(site.url('/app/'));
      const controlled = `new Promise((resolve) => {
        navigator.serviceWorker.oncontrollerchange = () => resolve();
        navigator.serviceWorker.register("${url}");
      })`;
      const [worker] = await Promise.all([context.waitForEvent('serviceworker'), page.evaluate(controlled)]);
      await worker.evaluate('self.answer = "from the worker"');
      const answer = await page.evaluate('fetch("anything").then((response) => response.text())');
      await page.evaluate('navigator.serviceWorker.ready.then((registration) => registration.unregister())');
      return answer;
    },
    expected: 'from the worker',
  },
  {
    name: 'a CDP session on a page sends, hears and detaches',
    async run({ context, page }) {
      const cdp = await context.newCDPSession(page);
      await cdp.send('Runtime.enable');
      const heard = new Promise<any>((resolve) => cdp.once('Runtime.consoleAPICalled', resolve));
      await page.evaluate('console.log("heard")');
      const text = (await heard).args[0].value;
      const unknown = await cdp.send('No.suchMethod' as any).catch((error) => /wasn't found/.test(error.message));
      await cdp.detach();
      return [text, unknown, await page.evaluate('"still here"')];
    },
    expected: ['heard', true, 'still here'],
  },
  {
    name: 'the debugger pauses a page and resumes it',
    async run({ context, page }) {
      const cdp = await context.newCDPSession(page);
      await cdp.send('Debugger.enable');
      const paused = new Promise<any>((resolve) => cdp.once('Debugger.paused', resolve));
      const result = page.evaluate('(() => { let n = 1; debugger; return n })()');
      const [{ callFrameId }] = (await paused).callFrames;
      await cdp.send('Debugger.evaluateOnCallFrame', { callFrameId, expression: 'n = 2' });
      await cdp.send('Debugger.resume');
      return result;
    },
    expected: 2,
  },
];
