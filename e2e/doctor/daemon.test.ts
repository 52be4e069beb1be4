import { closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Database } from '../../apps/daemon/src/store/sqlite.ts';
import { attach, browserOf, startDaemon } from '../endpoints/attaching.ts';
import { startGateway } from '../endpoints/servers.ts';
import { connectStandIn, pairStandIn } from '../extension/stand-in.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

let chromium: Chromium;
let tabhold: Tabhold;

beforeAll(async () => {
  [chromium, tabhold] = await Promise.all([startChromium(), startDaemon({ waitForBrowser: '300ms' })]);
});

/** The checks by name. */
async function doctor(on = tabhold): Promise<any> {
  const { ok, checks } = await on.api('POST', '/v1/doctor', {});
  return { ok, ...Object.fromEntries(checks.map((check: any) => [check.name, check])) };
}

const verdict = (status: string, message: string, fix = '') => ({
  status,
  message: expect.stringContaining(message),
  fix: expect.stringContaining(fix),
});

test('a sound set-up passes, and what is not there is skipped', async () => {
  const { ok, checks } = await tabhold.json('doctor');
  expect(ok).toBe(true);
  expect(Object.fromEntries(checks.map(({ name, status }: any) => [name, status]))).toMatchObject({
    chromium: 'ok',
    database: 'ok',
    link: 'skipped',
    executor: 'skipped',
    extension: 'skipped',
    drops: 'ok',
  });
});

test('a link that is down fails with its cause, and its drop is counted', async () => {
  const link = await startLink(chromium);
  const session = await attach(tabhold, link.url);
  const name = `link ${session.browserId}`;
  expect(await doctor()).toMatchObject({ ok: true, [name]: { status: 'ok' } });

  link.refuse();
  await until('a failed attempt', async () => (await browserOf(tabhold, session)).detail);
  expect(await doctor()).toMatchObject({
    ok: false,
    [name]: verdict('fail', 'refused', 'tunnel'),
    drops: verdict('warn', '1 cut without a close frame', 'tunnel'),
  });
  await link.restore();
});

test.runIf(SOAK)(
  'a link that is open but answers no command fails, and so does an executor that is stopped',
  async () => {
    let swallowing = false;
    const gateway = await startGateway(chromium, { intercept: () => swallowing });
    const session = await attach(tabhold, gateway.url);
    const pid = Number(await tabhold.text('exec', '-s', session.id, '-e', 'process.pid'));
    expect((await doctor())[`executor ${session.id}`].status).toBe('ok');

    swallowing = true;
    process.kill(pid, 'SIGSTOP');
    defer(() => {
      swallowing = false;
      process.kill(pid, 'SIGCONT');
    });
    expect(await doctor()).toMatchObject({
      [`link ${session.browserId}`]: verdict('fail', 'answered no command'),
      [`executor ${session.id}`]: verdict('fail', 'does not answer', `session reset ${session.id}`),
    });
  },
);

test('an extension of another version, or one that is away, gets a warning', async () => {
  const { id, ...identity } = await pairStandIn(tabhold);
  const { socket } = await connectStandIn(tabhold, identity);
  const check = async () => (await doctor())[`extension ${id}`];
  expect(await check()).toMatchObject(verdict('warn', 'version 0.0.1', 'chrome://extensions'));
  socket.close();
  await expect.poll(check).toMatchObject(verdict('warn', 'not connected', `unpair ${id}`));
});

test('a Chromium that is missing or does not run fails, and so does a database damaged under the daemon', async () => {
  const program = join(scratchFolder(), 'browser');
  const other = await startDaemon({ chromium: program });
  expect((await doctor(other)).chromium).toMatchObject(verdict('fail', 'not a program'));

  writeFileSync(program, '#!/bin/sh\nexit 127', { mode: 0o755 });
  const path = join(other.home, 'tabhold.db');
  const db = new Database(path);
  db.pragma('wal_checkpoint(TRUNCATE)');
  db.close();
  const file = openSync(path, 'r+');
  writeSync(file, Buffer.alloc(4096, 0xff), 0, 4096, 4096);
  closeSync(file);
  expect(await doctor(other)).toMatchObject({
    ok: false,
    chromium: verdict('fail', 'does not run'),
    database: verdict('fail', 'damaged', 'backup'),
    drops: { status: 'skipped' },
  });
});
