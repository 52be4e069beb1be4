import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { attach, browserOf, clientOf, expectWorking, failureOf, startDaemon } from '../endpoints/attaching.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import { Program } from '../support/program.ts';
import { SOAK } from '../support/soak.ts';
import { killProcessesUsing } from '../support/sweep.js';
import type { Tabhold } from '../support/tabhold.ts';
import { type Sshd, startSshd } from './sshd.ts';

let sshd: Sshd;
let chromium: Chromium;
let tabhold: Tabhold;

beforeAll(async () => {
  [sshd, chromium] = await Promise.all([startSshd(), startChromium()]);
  tabhold = await startDaemon({ pingAfter: '300ms', deadAfter: '1500ms' }, sshd.env);
});

const sessionOn = (host: string) => attach(tabhold, `ssh://${host}/${chromium.port}`, { link: 'auto' });
const launchOn = (port: number) => tabhold.newSession('--attach', `ssh://box/${port}`, '--launch');
const end = (session: any) => tabhold.api('DELETE', `/v1/sessions/${session.id}`);

async function expectNothingLeftThere(): Promise<void> {
  await expect.poll(() => sshd.browsers()).toEqual([]);
  await expect.poll(() => readdirSync(sshd.remote).filter((name) => name.startsWith('tabhold-'))).toEqual([]);
}

test.runIf(SOAK)(
  'through a jump host, a client sees only a pause when ssh is killed, cut off or silenced',
  async () => {
    const session = await sessionOn('behind-box');
    const evaluate = await clientOf(session);
    await evaluate('count = 0');
    const faults = [
      () => process.kill(sshd.clients('-- behind-box')[0], 'SIGKILL'),
      () => sshd.link.reset(),
      () => sshd.link.abandon(),
    ];
    for (const [index, fault] of faults.entries()) {
      fault();
      expect(await evaluate('++count')).toBe(index + 1);
    }
    const noise = randomBytes(1e6).toString('hex');
    expect((await evaluate(`'${noise}'`)) === noise).toBe(true);
    expect(await browserOf(tabhold, session)).toMatchObject({
      endpoint: `ssh://behind-box/${chromium.port}`,
      link: { mode: 'keeper', resumes: 3 },
    });
    expect((await tabhold.events('link.closed'))[0].cause).toMatch(/ssh ended with/);
    await expect.poll(() => sshd.clients()).toHaveLength(2);

    await end(session);
    await expect.poll(() => sshd.clients()).toEqual([]);
  },
);

test.runIf(SOAK)("the user's shared connection is used, and left behind once it has gone silent", async () => {
  const master = new Program([sshd.ssh, '-o', 'ControlPersist=no', '-v', '-N', 'shared']);
  await master.printed(/Entering interactive session/);
  const { connections } = sshd.link.counts;
  const evaluate = await clientOf(await sessionOn('shared'));
  expect(sshd.link.counts.connections).toBe(connections);

  sshd.link.abandon();
  expect(await evaluate('6 * 7')).toBe(42);
  expect(master.child.exitCode).toBe(null);
});

test('the connection runs one command, so that sshd stops delaying it, and leaves no socket here', async () => {
  const logged = sshd.server.stderr.length;
  await expectWorking(await sessionOn('box'));
  const ports = (pattern: RegExp) => [...sshd.server.stderr.slice(logged).matchAll(pattern)].map(([, port]) => port);
  const logins = ports(/Accepted publickey .* port (\d+)/g);
  expect(logins).toHaveLength(1);
  await expect.poll(() => ports(/Starting session: command .* port (\d+)/g)).toEqual(logins);
  await expect.poll(() => readdirSync(tabhold.folder).filter((name) => name.startsWith('tabhold-ssh-'))).toEqual([]);
});

test("a launch takes one login from start to end, whatever the user's own logins to the host do", async () => {
  const { logins } = sshd;
  const session = await tabhold.newSession('--attach', `ssh://busy/${await freePort()}`, '--launch');
  await expectWorking(session);
  expect((await end(session)).notices).toEqual([]);
  expect(sshd.logins - logins).toBe(1);
  await expectNothingLeftThere();
  await expect.poll(() => sshd.clients()).toEqual([]);
  expect(readdirSync(sshd.folder).filter((name) => /^(local-command|busy-master)$/.test(name))).toEqual([]);
  expect(readdirSync(tabhold.folder).filter((name) => name.startsWith('tabhold-ssh-'))).toEqual([]);
});

test('doctor passes every step of a sound path', async () => {
  const { checks } = await tabhold.json('doctor', '--attach', `ssh://busy/${chromium.port}`);
  for (const name of ['ssh', 'host-key', 'login', 'forwarding', 'port', 'cdp', 'compression', 'keeper']) {
    expect(checks).toContainEqual(expect.objectContaining({ name, status: 'ok' }));
  }
  await expect.poll(() => sshd.clients()).toEqual([]);
});

test('--launch starts nothing where a browser answers, and does not end that one', async () => {
  await end(await launchOn(chromium.port));
  expect(sshd.browsers()).toEqual([]);
  expect((await fetch(`${chromium.url}/json/version`)).ok).toBe(true);
});

test('a launched browser outlives ssh and a killed daemon, which leaves no ssh, and ends with its last session', async () => {
  const port = await freePort();
  const [first, second] = await Promise.all([launchOn(port), launchOn(port)]);
  expect(second.browserId).toBe(first.browserId);
  await (await clientOf(second))('kept = 42');

  await tabhold.killDaemon();
  await expect.poll(() => sshd.clients()).toEqual([]);
  await tabhold.text('daemon', 'start');
  await end(first);
  expect(await (await clientOf(second))('kept')).toBe(42);

  expect((await end(second)).notices).toEqual([]);
  await expectNothingLeftThere();
});

test('a launched browser that another daemon uses ends with the last of them, though that one is stopped meanwhile', async () => {
  const port = await freePort();
  const [first, other] = await Promise.all([launchOn(port), startDaemon({}, sshd.env)]);
  const { logins } = sshd;
  const second = await attach(other, `ssh://box/${port}`);
  const [folder] = readdirSync(sshd.remote).filter((name) => name.startsWith('tabhold-'));
  await expect.poll(() => readdirSync(join(sshd.remote, folder, 'users'))).toHaveLength(2);
  expect(sshd.logins - logins).toBe(1);
  await other.text('daemon', 'stop');

  expect((await end(first)).notices).toEqual([]);
  await other.text('daemon', 'start');
  await expectWorking(second);
  expect((await other.api('DELETE', `/v1/sessions/${second.id}`)).notices).toEqual([]);
  await expectNothingLeftThere();
});

test.runIf(SOAK)('a launched browser outlasts a daemon that reaches it by another way than ssh', async () => {
  const port = await freePort();
  const [first, other] = await Promise.all([launchOn(port), startDaemon()]);
  const second = await attach(other, String(port), { link: 'auto' });
  expect((await end(first)).notices).toEqual([expect.stringContaining('Another daemon still uses it on box')]);
  await expectWorking(second);
  await other.api('DELETE', `/v1/sessions/${second.id}`);
  await tabhold.event('browser.released', { browserId: first.browserId });
  await expectNothingLeftThere();
});

test.runIf(SOAK)(
  'a browser that was still starting there when the daemon was killed is ended by the next',
  async () => {
    const usual = readFileSync(join(sshd.remote, 'chromium'), 'utf8');
    defer(() => sshd.setChromium(usual));
    sshd.setChromium(`touch ~/asked; until [ -e ~/go ]; do sleep 0.05; done\n${usual}`);
    const making = failureOf(tabhold, `ssh://box/${await freePort()}`, { launch: true }).catch(() => {});
    await expect.poll(() => readdirSync(sshd.remote)).toContain('asked');
    await tabhold.killDaemon();
    await making;
    await tabhold.text('daemon', 'start');
    await expect.poll(async () => (await tabhold.status()).unreleased).toEqual([]);
    writeFileSync(join(sshd.remote, 'go'), '');
    // The script that was starting it has to end first.
    await expect.poll(() => sshd.clients()).toEqual([]);
    await expectNothingLeftThere();
  },
);

test.runIf(SOAK)('a launched browser that has exited is gone, and a restore starts another', async () => {
  const port = await freePort();
  const first = await launchOn(port);
  process.kill(Math.min(...sshd.browsers()), 'SIGKILL');
  expect((await tabhold.event('browser.gone')).cause).toBe('The browser on box has exited.');
  await expectNothingLeftThere();

  await expectWorking(await tabhold.json('session', 'restore', first.id));
  await end(first);
  await expectNothingLeftThere();
});

test.runIf(SOAK)(
  'a session moves to a launched browser, which is ended once its host can be reached again',
  async () => {
    const { id } = await sessionOn('box');
    const moved = await tabhold.json('session', 'move', id, '--attach', `ssh://box/${await freePort()}`, '--launch');
    await expectWorking(moved);
    defer(() => killProcessesUsing(`--user-data-dir=${sshd.remote}`));

    sshd.link.refuse();
    defer(() => sshd.link.restore());
    const { notices } = await tabhold.json('session', 'end', id, '--keep-tabs');
    expect(notices.join(' ')).toMatch(/may still be running.*could not be ended on box.*pkill -f tabhold-/s);
    expect(sshd.browsers()).not.toEqual([]);

    await tabhold.killDaemon();
    await tabhold.text('daemon', 'start');
    expect(await tabhold.text('status')).toMatch(/ssh:\/\/box\/\d+\) may still be running.*could not be ended on box/);
    sshd.link.restore();
    await tabhold.event('browser.released', { browserId: moved.browserId });
    await expectNothingLeftThere();
  },
);

test.runIf(SOAK)('an ssh whose daemon is killed while the network is silent ends by itself', async () => {
  await sessionOn('box');
  sshd.link.abandon();
  await tabhold.killDaemon();
  defer(() => tabhold.text('daemon', 'start'));
  await expect.poll(() => sshd.clients()).toEqual([]);
});
