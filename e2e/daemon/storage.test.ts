import { mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../apps/daemon/src/store/sqlite.ts';
import { startGateway } from '../endpoints/servers.ts';
import { openSession } from '../executor/scripted-session.ts';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { Program } from '../support/program.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

const USER_VERSION_OFFSET = 60;
const onLinux = test.runIf(process.platform === 'linux');

/** Runs a command whose state folder is a file system of its own, mounted with `options`. */
function withOwnDisk(tabhold: Tabhold, options: string, ...args: string[]) {
  mkdirSync(tabhold.home);
  const script = `mount -t tmpfs -o ${options} tmpfs "$TABHOLD_HOME" && exec "$@"`;
  return new Program(['unshare', '-rm', 'sh', '-c', script, 'sh', ...tabhold.command, ...args], { env: tabhold.env });
}

async function startOnSmallDisk() {
  const tabhold = await createTabhold({ logLevel: 'debug' });
  const daemon = withOwnDisk(tabhold, 'size=2m', 'daemon', 'run');
  await daemon.printed(/daemon started/);
  const disk = `/proc/${daemon.child.pid}/root${tabhold.home}`;
  writeFileSync(join(tabhold.home, 'token'), readFileSync(join(disk, 'token')));
  return { tabhold, daemon, disk };
}

async function databaseCheck(tabhold: Tabhold) {
  return (await tabhold.api('POST', '/v1/doctor', {})).checks.find(({ name }: any) => name === 'database');
}

test('a newer or damaged database is refused with a message and left as it was', async () => {
  const tabhold = await createTabhold();
  await tabhold.text('daemon', 'start');
  await tabhold.api('POST', '/v1/daemon/stop');
  const path = join(tabhold.home, 'tabhold.db');
  const sound = readFileSync(path);
  const newer = Buffer.from(sound);
  newer.writeUInt32BE(999, USER_VERSION_OFFSET);
  const damaged = Buffer.from(sound).fill(0xff, 4096, 12_288);

  for (const [bytes, words] of [
    [newer, /newer tabhold/],
    [damaged, /damaged/],
    [sound.subarray(0, -100), /its end is cut off/],
    [sound.subarray(0, 0), /it has 0 bytes/],
  ] as const) {
    writeFileSync(path, bytes);
    const error = await tabhold.error('daemon', 'start');
    expect(error).toMatchObject({ exit: 1, code: 'storage_error', message: expect.stringMatching(words) });
    expect(error.message).toContain(path);
    expect(readFileSync(path).equals(bytes)).toBe(true);
  }

  writeFileSync(path, sound);
  await tabhold.text('daemon', 'start');
});

test('the empty database of a first start that was interrupted is no obstacle', async () => {
  const tabhold = await createTabhold();
  mkdirSync(tabhold.home, { mode: 0o700 });
  writeFileSync(join(tabhold.home, 'instance.json'), '{"id":"abc","port":null}');
  for (const name of ['tabhold.db', 'tabhold.db.new']) writeFileSync(join(tabhold.home, name), '');
  expect(await tabhold.json('session', 'list')).toEqual([]);
});

test('damage under a running daemon is a storage error, and doctor finds it', async () => {
  const tabhold = await createTabhold();
  await tabhold.text('daemon', 'start');
  const path = join(tabhold.home, 'tabhold.db');
  const db = new Database(path);
  db.exec(`PRAGMA foreign_keys = OFF;
    INSERT INTO runs (id, session_id, status, created_at, result) VALUES ('r1', 's1', 'ok', 0, '{"value":' || char(0));
    PRAGMA wal_checkpoint(TRUNCATE)`);
  db.close();
  expect(await tabhold.error('run', 'show', 'r1')).toMatchObject({ code: 'storage_error' });
  expect(await databaseCheck(tabhold)).toMatchObject({ status: 'fail', message: expect.stringContaining('damaged') });

  truncateSync(path, 4096);
  expect(await tabhold.error('events')).toMatchObject({ code: 'storage_error' });
});

onLinux.each([
  ['ro', /read-only/],
  ['size=8k', /the disk is full/],
  ['size=40k', /the disk is full/],
])('a state folder mounted with %s fails the start with its cause', async (options, words) => {
  const { code, stdout } = await withOwnDisk(await createTabhold(), options, 'daemon', 'start', '--json').done;
  expect(JSON.parse(stdout).error).toMatchObject({ code: 'storage_error', message: expect.stringMatching(words) });
  expect(code).toBe(1);
});

onLinux('a full disk refuses what must be stored, leaves bridges working, and is recovered from', async () => {
  const chromium = await startChromium();
  const { tabhold, daemon, disk } = await startOnSmallDisk();
  const session = await tabhold.api('POST', '/v1/sessions', { attach: chromium.url });
  const { context, page } = await connectPlaywright(session.cdpUrl);
  const pagesBefore = (await (await chromium.cdp()).pages()).length;

  expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(3 * 2 ** 20))).toThrow(/ENOSPC/);
  const refused = await tabhold.fetch('POST', '/v1/sessions', { attach: chromium.url });
  expect((await refused.json()).error).toMatchObject({
    code: 'storage_error',
    message: expect.stringContaining('the disk is full'),
  });
  const tab = await tabhold.fetch('POST', `/v1/sessions/${session.id}/tabs`, {});
  expect((await tab.json()).error.message).toMatch(/the disk is full.* Nothing was done\.$/);
  expect(await databaseCheck(tabhold)).toMatchObject({ status: 'fail', message: expect.stringContaining('is full') });
  await expect.poll(async () => (await (await chromium.cdp()).pages()).length).toBe(pagesBefore);
  // Enough lines to use up the last block of the log.
  for (let count = 0; count < 50; count++) expect((await tabhold.status()).sessions).toHaveLength(1);

  await page.goto('data:text/html,<title>still here</title>');
  expect(await page.title()).toBe('still here');
  expect(await (await context.newPage()).evaluate('6 * 7')).toBe(42);
  const second = await connectPlaywright(session.cdpUrl);
  expect(second.context.pages()).toHaveLength(2);
  await second.browser.close();

  rmSync(join(disk, 'filler'));
  await tabhold.api('POST', '/v1/sessions', { attach: chromium.url });
  expect(await page.title()).toBe('still here');
  expect(await databaseCheck(tabhold)).toMatchObject({ status: 'ok' });
  expect(readFileSync(join(disk, 'logs/daemon.log'), 'utf8')).toMatch(/\d+ log lines were lost/);
  expect(daemon.stderr).not.toContain('unhandled rejection');
});

onLinux('a run that fills the disk still gives its result, and the next is refused before it starts', async () => {
  const [chromium, { tabhold, disk }] = await Promise.all([startChromium(), startOnSmallDisk()]);
  const session = await openSession(tabhold, { attach: chromium.url });

  const filling = await session.run(`state.runs = 1;
    const filler = process.env.TABHOLD_HOME + '/filler';
    await require('fs/promises').writeFile(filler, Buffer.alloc(3 * 2 ** 20)).catch(({ code }) => console.log(code));
    return 42`);
  expect(filling).toMatchObject({ status: 'ok', value: 42, output: 'ENOSPC\n' });
  expect(filling.warnings.join()).toContain('the disk is full');
  expect((await (await session.request('state.runs++')).json()).error).toMatchObject({
    code: 'storage_error',
    message: expect.stringContaining('Nothing was done'),
  });

  rmSync(join(disk, 'filler'));
  expect(await session.value('state.runs')).toBe(1);
  expect(await session.show(filling.id)).toMatchObject({ status: 'ok', value: 42 });
});

test('a write that fails only after a tab has opened says so, and a half-made session leaves no tab', async () => {
  const tabhold = await createTabhold();
  const [chromium] = await Promise.all([startChromium(), tabhold.text('daemon', 'start')]);
  const other = new Database(join(tabhold.home, 'tabhold.db'));
  defer(() => other.close());
  let locking = false;
  const gateway = await startGateway(chromium, {
    intercept: ({ method }) => locking && method === 'Target.createTarget' && other.exec('BEGIN IMMEDIATE'),
  });
  // The gateway cannot see the commands that go through a keeper.
  const request = { attach: gateway.url, link: 'direct' };
  await tabhold.api('POST', '/v1/sessions', request);
  const cdp = await chromium.cdp();
  const before = (await cdp.pages()).length;
  locking = true;

  expect(await tabhold.error('tab', 'new')).toMatchObject({
    code: 'storage_error',
    message: expect.stringMatching(/locked it.* The tab was opened/),
    fix: expect.stringContaining('tab select'),
  });
  other.exec('ROLLBACK');
  const { error } = await (await tabhold.fetch('POST', '/v1/sessions', request)).json();
  expect(error.message).toMatch(/locked it.* Nothing was done/);
  expect(await cdp.pages()).toHaveLength(before + 1);
});
