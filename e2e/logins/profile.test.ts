import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectPlaywright } from '../support/clients.ts';
import { createTabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { getRecord, NEW_KEY, putRecords, startShop } from './stage.ts';

test('a restore into a profile keeps a logout, and what the checkpoint does not speak for', async () => {
  const [tabhold, site] = await Promise.all([createTabhold(), startShop()]);
  const profile = join(tabhold.folder, 'profile');
  const cookies = ['127.0.0.1', 'bank.test'].map((domain) => ({ name: 'sid', value: 'old', domain, expires: 4e9 }));
  const origins = [{ origin: site.url(''), localStorage: [{ name: 'token', value: 'old' }] }];
  // A browser that is closed puts all of it on disk.
  const first = await tabhold.newSession('--profile', profile);
  await tabhold.api('POST', `/v1/sessions/${first.id}/load`, { state: { cookies, origins } });
  await tabhold.api('DELETE', `/v1/sessions/${first.id}`);

  const { id, cdpUrl } = await tabhold.api('POST', '/v1/sessions', { profile, restore: 'auto' });
  const { page } = await connectPlaywright(cdpUrl);
  await page.goto(site.url('/app'));
  expect(await page.evaluate('atStart')).toEqual({ cookie: 'sid=old', token: 'old' });
  await page.evaluate(`${NEW_KEY}.then((key) => void (window.key = key))`);
  await putRecords(page, '{ key: window.key }');
  await page.evaluate("document.cookie = 'sid=; Max-Age=0'; delete localStorage.token");
  await page.evaluate("document.cookie = localStorage.seen = 'seen=after-logout'");
  const holds = (name: string) => readFileSync(join(tabhold.home, 'logins', id, name), 'utf8').includes('after-logout');
  await until('the checkpoint', () => holds('cookies.json') && holds('storage.json'));
  for (const { pid, command } of tabhold.processes()) {
    if (command.includes(`--user-data-dir=${profile}`) && !command.includes('--type=')) process.kill(pid, 'SIGKILL');
  }
  await tabhold.event('session.restored', { sessionId: id });

  const { page: restored, context } = await connectPlaywright(cdpUrl);
  await restored.waitForLoadState();
  expect(await restored.evaluate('atStart')).toEqual({ cookie: 'seen=after-logout' });
  expect(await restored.evaluate(`${getRecord('key')}.then(String)`)).toBe('[object CryptoKey]');
  expect(await context.cookies('http://bank.test')).toMatchObject([{ value: 'old' }]);
});
