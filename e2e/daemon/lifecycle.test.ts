import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import { isAlive, Program } from '../support/program.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

const infoPath = (tabhold: Tabhold) => join(tabhold.home, 'daemon.json');
const info = (tabhold: Tabhold) => JSON.parse(readFileSync(infoPath(tabhold), 'utf8'));
const daemons = (tabhold: Tabhold) => tabhold.processes().filter(({ command }) => command.includes('daemon.js'));
const outlived = (tabhold: Tabhold, ms: number) =>
  until(`an uptime of ${ms} ms`, async () => (await tabhold.status()).daemon.uptimeMs > ms);

/** Another program on a port. Returns the headers of what it is sent. */
async function squat(port: number) {
  const seen: object[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers);
    response.end('{}');
  });
  defer(() => server.close());
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return seen;
}

test('ten commands started at once make one daemon, and all of them use it', async () => {
  const tabhold = await createTabhold({ port: 0 });
  const urls = await Promise.all(Array.from({ length: 10 }, () => tabhold.text('ui')));
  expect(new Set(urls).size).toBe(1);
  expect(tabhold.log().match(/"daemon started"/g)).toHaveLength(1);
  await expect.poll(() => daemons(tabhold).map(({ pid }) => pid)).toEqual([info(tabhold).pid]);
});

test('after kill -9 the next command recovers, and spares a process that took over the pid', async () => {
  const tabhold = await createTabhold();
  await tabhold.text('daemon', 'start');
  const { token } = tabhold;
  await tabhold.killDaemon();
  const bystander = new Program(['sleep', '60']).child.pid!;
  writeFileSync(infoPath(tabhold), JSON.stringify({ ...info(tabhold), pid: bystander }));

  expect((await tabhold.run('status')).code).toBe(3);
  await tabhold.text('daemon', 'stop');
  await tabhold.text('daemon', 'restart');
  expect(await tabhold.json('session', 'list')).toEqual([]);
  expect(tabhold.token).toBe(token);
  expect(isAlive(bystander)).toBe(true);
});

test('a first start avoids a taken 9339, and later starts keep the port that it chose', async () => {
  // If the developer's own daemon has it, that serves as well.
  await squat(9339).catch((error) => expect(error.code).toBe('EADDRINUSE'));
  const tabhold = await createTabhold({ port: undefined });
  await tabhold.text('daemon', 'start');
  const first = info(tabhold);
  expect(first.url).not.toContain(':9339');
  await tabhold.text('daemon', 'restart');
  expect(info(tabhold)).toMatchObject({ url: first.url, instanceId: first.instanceId });
  expect(info(tabhold).pid).not.toBe(first.pid);
});

test('a remembered port that a stranger took fails the start, keeps the token from it, and can be changed', async () => {
  const tabhold = await createTabhold();
  await tabhold.text('daemon', 'start');
  await tabhold.killDaemon();
  tabhold.env.TABHOLD_PORT = undefined;
  const seen = await until('the port to be free', () => squat(tabhold.port));

  const error = await tabhold.error('daemon', 'start');
  expect(error).toMatchObject({ code: 'conflict', message: expect.stringContaining(`port ${tabhold.port}`) });
  expect((await tabhold.run('daemon', 'run')).stderr).toContain(error.message);
  expect(JSON.stringify(seen)).not.toContain(tabhold.token);

  const port = await freePort();
  writeFileSync(join(tabhold.home, 'config.json'), `\ufeff// moved\r\n{ "port": ${port}, }\r\n`);
  await tabhold.text('daemon', 'start');
  expect(info(tabhold).url).toBe(`http://127.0.0.1:${port}`);
});

test('a wrong setting is named by the command that would have started the daemon', async () => {
  const tabhold = await createTabhold({ deadAfter: 20 });
  expect(await tabhold.error('session', 'new')).toMatchObject({
    exit: 2,
    code: 'bad_config',
    message: 'TABHOLD_DEAD_AFTER cannot be "20".',
  });
  await expect.poll(() => daemons(tabhold)).toEqual([]);
});

test('an open request puts off the idle exit, and polling the status does not', async () => {
  const tabhold = await createTabhold({ idleExit: '1s' });
  await tabhold.text('daemon', 'start');
  const following = await tabhold.fetch('GET', '/v1/logs?follow=true');
  await outlived(tabhold, 2000);
  await following.body!.cancel();

  await expect.poll(() => tabhold.status().then(Boolean, () => false)).toBe(false);
  await expect.poll(() => daemons(tabhold)).toEqual([]);
  expect(tabhold.log()).toContain('was idle for 1s');
  expect(existsSync(infoPath(tabhold))).toBe(false);
});

test.runIf(SOAK)(
  'a session on a reachable browser keeps the daemon, and one on an unreachable browser does not',
  async () => {
    const chromium = await startChromium();
    const tabhold = await createTabhold({ idleExit: '1s', grace: '200ms' });
    const session = await tabhold.newSession('--attach', chromium.url);
    await outlived(tabhold, (await tabhold.status()).daemon.uptimeMs + 1600);

    await chromium.kill();
    await expect.poll(() => daemons(tabhold)).toEqual([]);
    expect(await tabhold.json('session', 'list')).toMatchObject([{ id: session.id }]);
  },
);

test('daemon run never idles out, refuses a second, and on SIGTERM ends its streams and exits 0', async () => {
  const tabhold = await createTabhold({ idleExit: '100ms' });
  const foreground = tabhold.spawn('daemon', 'run');
  await foreground.printed(/daemon started/);
  expect((await tabhold.run('daemon', 'run')).code).not.toBe(0);
  await outlived(tabhold, 1200);
  expect(await tabhold.pid()).toBe(foreground.child.pid);

  const following = await tabhold.fetch('GET', '/v1/logs?follow=true&limit=0');
  foreground.kill('SIGTERM');
  expect(await following.text()).toMatch(/received SIGTERM.*\n(.*\n)*.*daemon stopped/);
  expect((await foreground.done).code).toBe(0);
  expect(existsSync(join(tabhold.home, 'tabhold.db-wal'))).toBe(false);
});

test('a deleted daemon.json is written again, and a deleted state folder ends its daemon', async () => {
  const tabhold = await createTabhold();
  await tabhold.text('daemon', 'start');
  const { pid } = info(tabhold);
  rmSync(infoPath(tabhold));
  await tabhold.text('daemon', 'start');
  expect(info(tabhold).pid).toBe(pid);

  rmSync(tabhold.home, { recursive: true, maxRetries: 3 });
  await until('the daemon to end', () => !isAlive(pid));
});
