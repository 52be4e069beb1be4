import type { PlaywrightScenario } from '../scenario.ts';

export const browserScenarios: PlaywrightScenario[] = [
  {
    name: "the browser's version is the one that its pages see",
    async run({ browser, page }) {
      const major = browser.version().split('.')[0];
      return (await page.evaluate(() => navigator.userAgent)).includes(`Chrome/${major}.`);
    },
    expected: true,
  },
  {
    name: 'tabs open side by side and close one by one',
    async run({ context, page }) {
      const before = context.pages().length;
      const tabs = await Promise.all([context.newPage(), context.newPage()]);
      await Promise.all(tabs.map((tab, index) => tab.evaluate(`document.title = "tab ${index}"`)));
      const titles = await Promise.all(tabs.map((tab) => tab.title()));
      await page.bringToFront();
      await tabs[0].close();
      return [titles, tabs.map((tab) => tab.isClosed()), context.pages().length - before];
    },
    expected: [['tab 0', 'tab 1'], [true, false], 1],
  },
  {
    name: 'a new context has its own storage, and its pages close with it',
    needs: ['contexts'],
    async run({ browser, page, site }) {
      const other = await browser.newContext();
      const stranger = await other.newPage();
      await Promise.all([page.goto(site.url('/storage')), stranger.goto(site.url('/storage'))]);
      await stranger.evaluate('localStorage.secret = "s"; document.cookie = "secret=c"');
      const leaked = await page.evaluate('[localStorage.secret ?? null, document.cookie.includes("secret")]');
      const { cookies, origins } = await other.storageState();
      await other.close();
      return [leaked, cookies.map(({ value }) => value), origins[0].localStorage, stranger.isClosed()];
    },
    expected: [[null, false], ['c'], [{ name: 'secret', value: 's' }], true],
  },
  {
    name: "a new context's options reach its popups",
    needs: ['contexts'],
    async run({ browser, site }) {
      const page = await browser.newPage({ locale: 'de-DE', timezoneId: 'Asia/Tokyo', userAgent: 'parity' });
      await page.goto(site.url('/abroad'));
      const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open("/abroad-too")')]);
      await popup.waitForLoadState();
      return popup.evaluate(() => [navigator.language, new Date(0).getHours(), navigator.userAgent]);
    },
    expected: ['de-DE', 9, 'parity'],
  },
  {
    name: 'a permission is granted and taken back',
    needs: ['permissions'],
    async run({ context, page, site }) {
      await page.goto(site.url('/located'));
      await context.grantPermissions(['geolocation']);
      await context.setGeolocation({ latitude: 52, longitude: 13 });
      const latitude = await page.evaluate(
        'new Promise((resolve, reject) => navigator.geolocation.getCurrentPosition(({ coords }) => resolve(coords.latitude), reject))',
      );
      await context.clearPermissions();
      return [
        latitude,
        await page.evaluate('navigator.permissions.query({ name: "geolocation" }).then(({ state }) => state)'),
      ];
    },
    expected: [52, 'prompt'],
  },
  {
    name: 'a CDP session on the browser lists, opens and closes tabs',
    needs: ['browser-session'],
    async run({ browser, context, site }) {
      const cdp = await browser.newBrowserCDPSession();
      const [tab, { targetId }] = await Promise.all([
        context.waitForEvent('page'),
        cdp.send('Target.createTarget', { url: site.url('/by-cdp') }),
      ]);
      const heading = await tab.textContent('h1');
      const { targetInfos } = await cdp.send('Target.getTargets');
      await Promise.all([tab.waitForEvent('close'), cdp.send('Target.closeTarget', { targetId })]);
      await cdp.detach();
      return [heading, targetInfos.find((target) => target.targetId === targetId)?.type];
    },
    expected: ['/by-cdp', 'page'],
  },
];
