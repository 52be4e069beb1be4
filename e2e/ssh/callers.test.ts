// A daemon that an MCP client started has hardly any environment. Each session goes by its caller's.

import { beforeAll, expect, test } from 'vitest';
import { browserOf, expectWorking, startDaemon } from '../endpoints/attaching.ts';
import { startProxy } from '../endpoints/servers.ts';
import { type Chromium, startChromium, startDisplay } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import type { Environment } from '../support/program.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { type Sshd, startSshd } from './sshd.ts';

const STRIPPED = { SSH_AUTH_SOCK: undefined, DISPLAY: undefined, WAYLAND_DISPLAY: undefined };

let sshd: Sshd;
let chromium: Chromium;
let tabhold: Tabhold;

beforeAll(async () => {
  [sshd, chromium, tabhold] = await Promise.all([
    startSshd(),
    startChromium(),
    startDaemon({ logLevel: 'debug' }, STRIPPED),
  ]);
});

async function newSession(env: Environment, ...flags: string[]): Promise<any> {
  const session = await tabhold.newSession(...flags, { env });
  defer(() => tabhold.fetch('DELETE', `/v1/sessions/${session.id}`));
  return session;
}

async function expectNothingShown(): Promise<void> {
  const shown = [
    await tabhold.status(),
    await tabhold.events(),
    await tabhold.api('GET', '/v1/sessions'),
    tabhold.log(),
  ];
  expect(JSON.stringify(shown)).not.toContain('MARKER');
}

test("ssh has the caller's agent and PATH, also after a cut and a restart, and then a later caller's agent", async () => {
  const endpoint = `ssh://by-agent/${chromium.port}`;
  const agent = await sshd.startAgent('MARKER-agent');
  expect((await tabhold.error('session', 'new', '--attach', endpoint, { env: sshd.env })).code).toBe(
    'endpoint_forbidden',
  );
  const session = await newSession({ ...sshd.env, ...agent.env }, '--attach', endpoint);
  sshd.link.reset();
  await expectWorking(session);
  await tabhold.text('daemon', 'restart');
  await expectWorking(session);

  agent.program.child.kill();
  await agent.program.done;
  sshd.link.reset();
  await expect.poll(() => browserOf(tabhold, session)).toMatchObject({ state: 'failed' });
  const { env } = await sshd.startAgent('MARKER-next-agent');
  expect(await tabhold.text('exec', '-e', 'page.evaluate("6 * 7")', { env })).toBe('42');
  await expectNothingShown();
});

test("a dial goes through the caller's proxy, also after a restart, but not through that of a remote client", async () => {
  const proxy = await startProxy('me:MARKER');
  const env = { http_proxy: `http://me:MARKER@127.0.0.1:${proxy.port}` };
  const endpoint = `browser.invalid:${chromium.port}`;
  const remote = { env: { ...env, TABHOLD_DAEMON: tabhold.url, TABHOLD_TOKEN: tabhold.token } };
  expect((await tabhold.error('session', 'new', '--attach', endpoint, remote)).code).toBe('endpoint_unreachable');
  expect(proxy.tunnels).toEqual([]);

  const session = await newSession(env, '--attach-command', `echo ${endpoint}`);
  await tabhold.text('daemon', 'restart');
  await expectWorking(session);
  await expectNothingShown();
});

test('the proxy of a command that happened to start the daemon is not that of the next', async () => {
  const proxy = await startProxy('me:secret');
  await tabhold.text('daemon', 'stop');
  await tabhold.text('session', 'list', { env: { http_proxy: `http://me:secret@127.0.0.1:${proxy.port}` } });
  await newSession({}, '--attach', `browser.test:${chromium.port}`);
  expect(proxy.tunnels).toEqual([]);
});

test("a window opens on the caller's display, and one on another display is another browser", async () => {
  const displays = await Promise.all([startDisplay(), startDisplay()]);
  await Promise.all(displays.map((DISPLAY) => newSession({ DISPLAY }, '--headed')));
  const browsers = tabhold
    .processes()
    .filter(({ command }) => /--tabhold-launch/.test(command) && !/--type=/.test(command));
  expect(browsers).toHaveLength(2);
});
