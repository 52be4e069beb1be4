import { expect, test } from 'vitest';
import { connectPlaywright } from '../support/clients.ts';
import { startSite } from '../support/site.ts';
import { createTabhold } from '../support/tabhold.ts';

test('a launched browser is shared, outlives a crash of the daemon, and closes with its last session', async () => {
  const [tabhold, site] = await Promise.all([createTabhold(), startSite()]);
  const browsers = () => tabhold.processes().filter(({ command }) => command.includes('--user-data-dir'));
  const mainPids = () => browsers().flatMap(({ pid, command }) => (command.includes('--type=') ? [] : [pid]));
  const first = await tabhold.newSession();
  const second = await tabhold.newSession();
  const launched = mainPids();
  expect([launched.length, second.browserId]).toEqual([1, first.browserId]);

  const { page } = await connectPlaywright(second.cdpUrl);
  await page.goto(site.url('/kept'));
  await page.evaluate('window.mark = "before the crash"; document.cookie = "login=1"');
  expect(await (await connectPlaywright(first.cdpUrl)).context.cookies(), 'each session is isolated').toEqual([]);

  await tabhold.killDaemon();
  await tabhold.text('session', 'end', first.id);
  const again = await connectPlaywright(second.cdpUrl);
  expect(await again.page.evaluate('[mark, document.cookie]')).toEqual(['before the crash', 'login=1']);
  expect(mainPids()).toEqual(launched);

  await tabhold.text('session', 'end', second.id);
  await expect.poll(browsers).toEqual([]);
});
