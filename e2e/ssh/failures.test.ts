import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { failureOf, startDaemon } from '../endpoints/attaching.ts';
import { defer } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { type Sshd, startSshd } from './sshd.ts';

const PATH = 'endpoint ssh lookup tcp host-key login forwarding port discovery upgrade cdp'.split(' ');

let sshd: Sshd;
let tabhold: Tabhold;
let port: number;
let asked: string;

beforeAll(async () => {
  sshd = await startSshd();
  port = await freePort();
  asked = join(sshd.folder, 'asked');
  const askpass = join(sshd.folder, 'askpass');
  writeFileSync(askpass, `#!/bin/sh\ntouch '${asked}'\n`, { mode: 0o755 });
  tabhold = await startDaemon({ deadAfter: '2s' }, { ...sshd.env, SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: 'force' });
});

async function blamedStep(attach: string): Promise<string> {
  const { checks } = await tabhold.api('POST', '/v1/doctor', { attach });
  expect(checks.slice(0, PATH.length).map(({ name }: any) => name)).toEqual(PATH);
  expect(checks.map(({ status }: any) => status).join(' ')).toMatch(/^(ok )+fail( skipped)+$/);
  return checks.find(({ status }: any) => status === 'fail').name;
}

test.each([
  ['closed', 'tcp', 'endpoint_unreachable', /cannot connect to 127.0.0.1 port \d+: Connection refused/, /runs sshd/],
  ['unknown-key', 'host-key', 'endpoint_forbidden', /key of unknown-key is not known/, /`ssh unknown-key` once/],
  ['changed-key', 'host-key', 'endpoint_forbidden', /key of changed-key has changed/, /before you trust it/],
  ['refused-key', 'login', 'endpoint_forbidden', /refused every key/, /ssh-add/],
  ['password', 'login', 'endpoint_forbidden', /asks for a password/, /ssh-copy-id/],
  ['restricted', 'forwarding', 'endpoint_forbidden', /does not allow forwarding to localhost/, /AllowTcpForwarding/],
  ['box', 'port', 'endpoint_unreachable', /Nothing answers at localhost:\d+ on box/, /--launch/],
  ['busy', 'port', 'endpoint_unreachable', /Nothing answers at localhost:\d+ on busy/, /--launch/],
  ['behind-unknown-key', 'host-key', 'endpoint_forbidden', /key of the jump host before/, /fingerprint/],
  ['behind-password', 'login', 'endpoint_forbidden', /jump host before .* asks for a password/, /ssh-copy-id/],
  ['closed-behind-box', 'tcp', 'endpoint_unreachable', /saying: .*Connection refused/, /`ssh closed-behind-box`/],
])('the host %s fails at the step %s, with its cause and fix and no prompt', async (host, step, code, cause, fix) => {
  const endpoint = `ssh://${host}/${port}`;
  expect(await failureOf(tabhold, endpoint)).toMatchObject({
    code,
    message: expect.stringMatching(cause),
    fix: expect.stringMatching(fix),
  });
  expect(await blamedStep(endpoint)).toBe(step);
  expect(existsSync(asked)).toBe(false);
  await expect.poll(() => sshd.clients()).toEqual([]);
});

test.runIf(SOAK)('a host that stays silent is given up, and so is the ssh to its jump host', async () => {
  sshd.link.blackhole();
  defer(() => sshd.link.restore());
  expect(await blamedStep(`ssh://behind-box/${port}`)).toBe('tcp');
  await expect.poll(() => sshd.clients()).toEqual([]);
});

test.each([
  ['impatient', 2, /through its ProxyCommand after its ConnectTimeout, which said: Waking the machine$/],
  ...(SOAK
    ? ([
        ['slow', 12, /Nothing answers at localhost/],
        ['patient', 6, /Nothing answers at localhost/],
      ] as const)
    : []),
])(
  'the host %s, whose ProxyCommand takes %d s, has the time that its configuration gives',
  async (host, seconds, cause) => {
    const env = { WAKING_SECONDS: String(seconds) };
    const { message } = await tabhold.error('session', 'new', '--attach', `ssh://${host}/${port}`, { env });
    expect(message).toMatch(cause);
  },
);

test('something other than a browser on the port is said to be on that host', async () => {
  const site = await startSite();
  const error = await failureOf(tabhold, `ssh://box/127.0.0.1:${site.port}`);
  expect(error).toMatchObject({ code: 'not_cdp', message: expect.stringMatching(/^On box: 127.0.0.1:\d+ answers/) });
});

test('a machine without ssh says so', async () => {
  const bare = await startDaemon({}, { PATH: sshd.remote });
  expect(await failureOf(bare, 'ssh://box')).toMatchObject({ message: 'The daemon cannot run ssh (ENOENT).' });
});

test.each([
  ['exit 127', /No Chromium, Chrome, Edge or Brave was found on box/],
  [`[ "$1" = --version ] || { echo '[1:ERROR] No usable sandbox!' >&2; exit 1; }`, /saying: No usable sandbox!$/],
])('--launch with a chromium that does `%s` says why, and leaves nothing there', async (chromium, cause) => {
  sshd.setChromium(chromium);
  const error = await failureOf(tabhold, `ssh://box/${port}`, { launch: true });
  expect(error).toMatchObject({ code: 'no_chromium', message: expect.stringMatching(cause) });
  expect(readdirSync(sshd.remote)).toEqual(['chromium']);
  expect((await tabhold.status()).browsers).toEqual([]);
});

test.each([
  ['ssh://no-shell/PORT', 'unsupported', /did not run a shell script/],
  ['ssh://box/other.test:PORT', 'usage', /on box itself/],
  ['PORT', 'usage', /--launch goes with --attach ssh:/],
])('--launch is refused for %s', async (endpoint, code, cause) => {
  const error = await failureOf(tabhold, endpoint.replace('PORT', String(port)), { launch: true });
  expect(error).toMatchObject({ code, message: expect.stringMatching(cause) });
});
