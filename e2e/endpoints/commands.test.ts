import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { browserOf, clientOf, expectWorking, startDaemon } from './attaching.ts';
import { startGateway } from './servers.ts';

let chromium: Chromium;
let tabhold: Tabhold;

beforeAll(async () => {
  [chromium, tabhold] = await Promise.all([startChromium(), startDaemon({ logLevel: 'debug', waitForBrowser: '3s' })]);
});

/** A provider whose ticket is in a file, and commands that note in a folder each time that they run. */
async function startProvider() {
  const cwd = scratchFolder();
  const file = (name: string) => join(cwd, name);
  const read = (name: string) => (existsSync(file(name)) ? readFileSync(file(name), 'utf8') : '');
  const provider = { status: 0 };
  const gateway = await startGateway(chromium, {
    refuse: ({ headers }) => provider.status || (headers['x-ticket']?.[0] !== read('ticket') && 403),
  });
  const url = `ws://127.0.0.1:${gateway.port}${new URL(chromium.wsUrl).pathname}?token=MARKER1`;
  const made = `${JSON.stringify({ url, id: 'MARKER2', headers: { 'X-Ticket': 'MARKER3', Upgrade: 'websocket' } })}\n`;
  writeFileSync(file('made'), made);
  writeFileSync(file('ticket'), 'MARKER3');
  const commands = {
    attach: 'echo attach >>ran; cat made',
    refresh: `echo refresh >>ran; cat >refresh-input; t=$(cat ticket) && printf '{"headers":{"X-Ticket":"%s"}}' "$t"`,
    release: 'cat >release-input; echo release >>ran',
    cwd,
  };
  return Object.assign(provider, {
    file,
    read,
    made,
    commands,
    requests: gateway.requests,
    ran: () => read('ran').split('\n').filter(Boolean),
    drop: () => gateway.clients.forEach((client) => void client.terminate()),
    open: (more: object = {}, request: object = {}) =>
      tabhold.api('POST', '/v1/sessions', { commands: { ...commands, ...more }, ...request }),
  });
}

const end = (session: any) => tabhold.api('DELETE', `/v1/sessions/${session.id}`);

async function expectNothingShown(): Promise<void> {
  const shown = [
    await tabhold.status(),
    await tabhold.events(),
    await tabhold.api('POST', '/v1/doctor', {}),
    tabhold.log(),
  ];
  expect(JSON.stringify(shown).match(/.{0,80}MARKER\d/)).toBeNull();
}

test('a browser is made once, refreshed when a redial is refused, and released after its last session', async () => {
  const provider = await startProvider();
  const { refresh, release, cwd } = provider.commands;
  const flags = [
    '--attach-command',
    'echo attach >>ran; cat "$MADE"',
    '--refresh-command',
    refresh,
    '--release-command',
    release,
  ];
  const shell = { cwd, env: { MADE: 'made' } };
  const { stdout, stderr } = await tabhold.run('session', 'new', ...flags, '--json', shell);
  expect(stderr).toContain('unused for 30m');
  const [first, second] = [JSON.parse(stdout), await tabhold.newSession(...flags, shell)];
  const evaluate = await clientOf(first);
  await evaluate('window.n = 0');

  provider.drop();
  expect(await evaluate('++n')).toBe(1);
  expect(provider.ran()).toEqual(['attach']);
  for (const n of [2, 3]) {
    writeFileSync(provider.file('ticket'), `MARKER${n + 2}`);
    provider.drop();
    expect(await evaluate('++n')).toBe(n);
    expect(provider.read('refresh-input')).toBe(provider.made);
  }
  await expectNothingShown();

  await end(first);
  expect(provider.ran()).toEqual(['attach', 'refresh', 'refresh']);
  expect(await end(second)).toMatchObject({ notices: [] });
  expect(provider.ran()).toEqual(['attach', 'refresh', 'refresh', 'release']);
  expect(provider.read('release-input')).toBe(provider.made);
});

test('another environment makes another browser', async () => {
  const provider = await startProvider();
  const open = (KEY: string, OLDPWD: string) => provider.open({ env: { PATH: process.env.PATH, KEY, OLDPWD } });
  const sessions = await Promise.all([open('a', '/1'), open('a', '/2'), open('b', '/1')]);
  expect(sessions.map(({ browserId }) => browserId === sessions[0].browserId)).toEqual([true, true, false]);
  expect(provider.ran()).toEqual(['attach', 'attach']);
  for (const session of sessions) await end(session);
});

test.runIf(SOAK)('a refresh that fails shows its stderr to callers alone, and is tried again', async () => {
  const provider = await startProvider();
  const session = await provider.open({ refresh: `${provider.commands.refresh} || { echo MARKER6 >&2; exit 3; }` });
  rmSync(provider.file('ticket'));
  provider.drop();
  await expect.poll(() => browserOf(tabhold, session)).toMatchObject({ detail: '--refresh-command exited with 3.' });
  const { error } = await (await tabhold.fetch('POST', `/v1/sessions/${session.id}/tabs`, {})).json();
  expect(error).toMatchObject({
    code: 'browser_unavailable',
    message: expect.stringMatching(/exited with 3.*MARKER6/s),
  });
  writeFileSync(provider.file('ticket'), 'MARKER7');
  await expect.poll(() => browserOf(tabhold, session), { timeout: 20_000 }).toMatchObject({ state: 'ready' });
  await expectNothingShown();
  await end(session);
});

test('404 gets one refresh in an outage, and credentials that are refused when fresh end the dialling', async () => {
  const provider = await startProvider();
  const session = await provider.open();
  provider.status = 404;
  provider.drop();
  await expect.poll(() => provider.requests.filter(({ kind }) => kind === 'upgrade').length).toBeGreaterThan(4);
  expect(provider.ran()).toEqual(['attach', 'refresh']);
  provider.status = 401;
  await tabhold.event('link.failed', { browserId: session.browserId, code: 'endpoint_forbidden' });
  expect(provider.ran()).toEqual(['attach', 'refresh', 'refresh']);
  provider.status = 0;
  await end(session);
});

test('a browser that has ended is released at once, and not again with its session', async () => {
  const provider = await startProvider();
  const session = await provider.open();
  provider.status = 410;
  provider.drop();
  await expect.poll(provider.ran).toEqual(['attach', 'release']);
  await end(session);
  expect(provider.ran()).toEqual(['attach', 'release']);
});

test('a restore makes another browser, once the first has been released', async () => {
  const provider = await startProvider();
  const session = await provider.open({ release: 'until [ -e go ]; do sleep 0.05; done; echo release >>ran' });
  provider.status = 410;
  provider.drop();
  await tabhold.event('browser.gone', { browserId: session.browserId });
  provider.status = 0;
  const restoring = tabhold.api('POST', `/v1/sessions/${session.id}/restore`, {});
  await tabhold.status();
  writeFileSync(provider.file('go'), '');
  await restoring;
  await expectWorking(await tabhold.api('GET', `/v1/sessions/${session.id}`));
  await end(session);
  expect(provider.ran()).toEqual(['attach', 'release', 'attach', 'release']);
});

test('a new session does not join a browser that has stopped answering', async () => {
  const [ended, next] = [await startProvider(), await startProvider()];
  const first = await ended.open();
  ended.status = 502;
  ended.drop();
  await expect.poll(() => browserOf(tabhold, first)).toMatchObject({ detail: expect.stringContaining('502') });
  writeFileSync(ended.file('made'), next.made);
  await end(await ended.open());
  expect(ended.read('release-input')).toBe(next.made);
  ended.status = 0;
  await end(first);
  expect(ended.ran()).toEqual(['attach', 'attach', 'release', 'release']);
});

test('a failure of the attach or release command reaches the caller with its stderr', async () => {
  const provider = await startProvider();
  await expect(provider.open({ attach: 'echo MARKER8 >&2; exit 22' })).rejects.toThrow(/exited with 22.*MARKER8/);
  expect(provider.ran()).toEqual([]);
  const session = await provider.open({ release: 'echo MARKER9 >&2; exit 1' });
  const { notices } = await end(session);
  expect(notices).toEqual([expect.stringMatching(/may still be running.*exited with 1.*MARKER9/s)]);
  await tabhold.event('browser.release_failed');
  await expectNothingShown();
  await tabhold.api('POST', '/v1/browsers/release', { id: session.browserId, forget: true });
});

test('a browser that was made and cannot be used is released', async () => {
  const provider = await startProvider();
  await expect(provider.open({ attach: `echo '{"id":1}'` })).rejects.toThrow('bad_endpoint');
  expect(provider.read('release-input')).toBe('{"id":1}\n');
  provider.status = 401;
  await expect(provider.open()).rejects.toThrow('endpoint_forbidden');
  expect(provider.ran()).toEqual(['release', 'attach', 'release']);
});

test('a browser that is still starting is waited for, and one whose caller has left is released', async () => {
  const provider = await startProvider();
  const attach = `echo attach >>ran; until [ -e go ]; do sleep 0.05; done; echo ${await freePort()}`;
  const flags = ['--attach-command', attach, '--release-command', provider.commands.release];
  const caller = tabhold.spawn('session', 'new', ...flags, { cwd: provider.commands.cwd });
  await expect.poll(provider.ran).toEqual(['attach']);
  caller.kill('SIGKILL');
  await caller.done;
  writeFileSync(provider.file('go'), '');
  await expect.poll(provider.ran).toEqual(['attach', 'release']);

  provider.status = 502;
  const opening = provider.open();
  await expect.poll(async () => JSON.stringify(await tabhold.status())).toContain('502');
  provider.status = 0;
  await end(await opening);
  expect(provider.ran()).toEqual(['attach', 'release', 'attach', 'release']);
});

test('after a crash the browser is dialled and not made again, and is released when its session expires', async () => {
  const provider = await startProvider();
  const [kept, forgotten] = [await startProvider(), await startProvider()];
  const session = await kept.open({}, { ttlMs: null });
  provider.status = 503;
  const halfMade = provider.open().catch(() => {});
  await expect.poll(async () => JSON.stringify(await tabhold.status())).toContain('503');
  const expiring = await forgotten.open({}, { ttlMs: 2000 });
  await tabhold.killDaemon();
  await halfMade;
  await tabhold.text('daemon', 'start');

  await expect.poll(provider.ran).toEqual(['attach', 'release']);
  await expect.poll(forgotten.ran).toEqual(['attach', 'release']);
  expect(await tabhold.event('session.ended', { sessionId: expiring.id })).toMatchObject({
    cause: 'it was not used for 2s (--ttl)',
  });
  await expectWorking(session);
  expect(kept.ran()).toEqual(['attach']);
  await end(session);
  expect(kept.read('release-input')).toBe(kept.made);
});

test.runIf(SOAK)('a run that outlasts --ttl keeps its session', async () => {
  const session = await tabhold.newSession('--attach', chromium.url, '--ttl', '2s');
  const { id } = await tabhold.api('POST', `/v1/sessions/${session.id}/runs`, {
    code: 'await new Promise((done) => setTimeout(done, 2500)); return 42',
    detach: true,
  });
  expect(await tabhold.text('run', 'wait', id)).toBe('42');
  await tabhold.event('session.ended', { sessionId: session.id });
});

test.each([
  [['--release-command', 'true'], 'go with --attach-command'],
  [['--attach-command', 'true', '--attach', '9222'], 'two different browsers'],
  [['--attach-command', ' '], 'empty'],
  [['--ttl', '30'], 'not a duration'],
])('session new %j is refused', async (flags, cause) => {
  expect(await tabhold.error('session', 'new', ...flags)).toMatchObject({
    exit: 2,
    message: expect.stringContaining(cause),
  });
});
