import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Program } from '../support/program.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

async function doctor(tabhold: Tabhold) {
  const { code, stdout } = await tabhold.run('doctor', '--json');
  const { ok, checks } = JSON.parse(stdout);
  return { code, ok, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

test('start and stop are harmless twice, and logs and --watch carry on across a restart', async () => {
  const tabhold = await createTabhold();
  const watch = tabhold.spawn('status', '--watch', '--json');
  const follow = tabhold.spawn('logs', '--follow', '--json');
  await watch.printed(/daemon_unreachable/);
  const first = await tabhold.json('daemon', 'start');
  expect(first).toMatchObject({ started: true, url: tabhold.url });
  expect(await tabhold.json('daemon', 'start')).toMatchObject({ started: false, pid: first.pid });
  const remote = { env: { TABHOLD_DAEMON: tabhold.url, TABHOLD_TOKEN: tabhold.token } };
  const followFromAfar = tabhold.spawn('logs', '--follow', '--json', remote);
  await followFromAfar.printed(/"msg"/);

  const { pid } = await tabhold.json('daemon', 'restart');
  expect(pid).not.toBe(first.pid);
  await watch.printed(new RegExp(`"pid":${pid}`));
  await expect.poll(() => followFromAfar.stdout === tabhold.log()).toBe(true);

  expect(await tabhold.json('daemon', 'stop')).toEqual({ stopped: true, pid });
  expect(await tabhold.json('daemon', 'stop')).toEqual({ stopped: false, pid: null });
  await expect.poll(() => follow.stdout === tabhold.log()).toBe(true);
  expect(await tabhold.text('logs', '-n', 1, '--json')).toBe(tabhold.log().trimEnd().split('\n').at(-1));
  expect(await tabhold.error('status')).toMatchObject({ code: 'daemon_unreachable' });
});

// Loaded into a real daemon: it calls itself API version 0, and finds every caller's version foreign.
const AS_ANOTHER_VERSION = `
require('node:diagnostics_channel').subscribe('http.server.request.start', ({ request, response }) => {
  if (request.headers['tabhold-api']) request.headers['tabhold-api'] = '999';
  const end = response.end.bind(response);
  response.end = (body, ...rest) => end(body?.replace?.(/"apiVersion":\\d/, '"apiVersion":0') ?? body, ...rest);
});`;

test('a daemon of another version is named, left running, and mended by a restart', async () => {
  const tabhold = await createTabhold();
  const disguise = join(tabhold.folder, 'older.cjs');
  writeFileSync(disguise, AS_ANOTHER_VERSION);
  const { pid } = await tabhold.json('daemon', 'start', { env: { NODE_OPTIONS: `--require ${disguise}` } });

  expect(await tabhold.error('session', 'list')).toMatchObject({ exit: 3, code: 'version_mismatch' });
  expect(await doctor(tabhold)).toMatchObject({
    code: 1,
    daemon: { status: 'ok' },
    version: { status: 'fail', fix: expect.stringContaining('tabhold daemon restart') },
  });
  expect(await tabhold.pid()).toBe(pid);
  await tabhold.text('daemon', 'restart');
  expect(await tabhold.json('session', 'list')).toEqual([]);
});

// The first release has this version's number, and names no build.
const AS_FIRST_RELEASE = `
require('node:diagnostics_channel').subscribe('http.server.request.start', ({ response }) => {
  const setHeader = response.setHeader.bind(response);
  response.setHeader = (name, value) => (name === 'tabhold-build' ? response : setHeader(name, value));
});`;

test('each command says once, on stderr, that the daemon is older, until a restart', async () => {
  const tabhold = await createTabhold();
  const disguise = join(tabhold.folder, 'first.cjs');
  writeFileSync(disguise, AS_FIRST_RELEASE);
  await tabhold.text('daemon', 'start', { env: { NODE_OPTIONS: `--require ${disguise}` } });
  const notes = async (...args: string[]) => {
    const { stdout, stderr } = await tabhold.run(...args, '--json');
    expect(JSON.parse(stdout)).toBeTypeOf('object');
    return stderr.match(/^note: .*/gm) ?? [];
  };
  for (const args of [['status'], ['exec', '-e', '1'], ['doctor']]) {
    expect(await notes(...args)).toEqual([expect.stringMatching(/older than the CLI.*tabhold daemon restart/)]);
  }
  expect([await notes('daemon', 'restart'), await notes('status')]).toEqual([[], []]);
});

test.runIf(process.platform === 'linux')(
  'a script that is slow to come is waited for aloud, and an endless one is refused',
  async () => {
    const tabhold = await createTabhold();
    expect(await tabhold.error('exec', '-f', '/dev/zero')).toMatchObject({ code: 'too_large' });
    await new Program(['mkfifo', join(tabhold.folder, 'pipe')]).done;
    await tabhold.spawn('exec', '-f', 'pipe').printed(/Waiting for the script on pipe/);
  },
);

test.runIf(SOAK)('status and doctor give up on a suspended daemon, having said what they wait for', async () => {
  const tabhold = await createTabhold();
  const { pid } = await tabhold.json('daemon', 'start');
  chmodSync(join(tabhold.home, 'token'), 0o644);
  expect(await doctor(tabhold)).toMatchObject({
    code: 1,
    'state-folder': { status: 'fail', fix: expect.stringContaining('chmod') },
    daemon: { status: 'ok' },
  });
  chmodSync(join(tabhold.home, 'token'), 0o600);

  process.kill(pid, 'SIGSTOP');
  const [status, report] = await Promise.all([tabhold.run('status'), doctor(tabhold)]);
  expect(status).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/^Waiting for the daemon…\n.*did not answer/),
  });
  expect(report).toMatchObject({ ok: false, daemon: { status: 'fail' }, version: { status: 'skipped' } });
});

test('doctor says why the daemon cannot start, and blames only the root cause', async () => {
  const tabhold = await createTabhold();
  mkdirSync(tabhold.home, { mode: 0o700 });
  const config = join(tabhold.home, 'config.json');
  writeFileSync(config, '{ "grase": "1m" }');
  expect(await doctor(tabhold)).toMatchObject({
    code: 1,
    node: { status: 'ok' },
    daemon: { status: 'fail', message: expect.stringContaining('grase') },
  });
  tabhold.env.TABHOLD_HOME = config;
  expect(await doctor(tabhold)).toMatchObject({
    code: 1,
    'state-folder': { status: 'fail', message: `${config} is a file.` },
    daemon: { status: 'skipped' },
  });
});

// No user's systemd runs under CI. This one records its orders, and obeys `restart` by running the unit's command.
const SYSTEMCTL = `#!/bin/sh
echo "$*" >> "$XDG_CONFIG_HOME/orders"
[ "$2" = restart ] || exit 0
exec >/dev/null 2>&1
eval "$(sed -n 's/^ExecStart=//p' "$XDG_CONFIG_HOME/systemd/user/tabhold.service")" &`;

test.runIf(process.platform === 'linux')(
  'install writes a unit that systemd accepts, and hands the daemon to it',
  async () => {
    const tabhold = await createTabhold();
    const { folder, env } = tabhold;
    writeFileSync(join(folder, 'systemctl'), SYSTEMCTL, { mode: 0o755 });
    Object.assign(env, { XDG_CONFIG_HOME: folder, PATH: `${folder}:/odd "100%" $path:${process.env.PATH}` });
    const path = join(folder, 'systemd/user/tabhold.service');
    await tabhold.text('daemon', 'start');

    expect(await tabhold.json('daemon', 'install')).toEqual({ path, enabled: true });
    expect(await tabhold.api('GET', '/v1/daemon')).toMatchObject({ foreground: true });
    expect(readFileSync(path, 'utf8')).toContain('\nKillMode=process\n');
    const verify = new Program(['systemd-analyze', '--user', 'verify', path], { env: { XDG_RUNTIME_DIR: folder } });
    const { code, stderr } = await verify.done;
    expect(stderr).not.toContain('tabhold.service');
    expect(code).toBe(0);

    const otherHome = { env: { TABHOLD_HOME: join(folder, 'other') } };
    expect(await tabhold.error('daemon', 'uninstall', otherHome)).toMatchObject({ code: 'conflict' });
    expect(await tabhold.json('daemon', 'uninstall')).toEqual({ path, removed: true });
    expect(await tabhold.json('daemon', 'uninstall')).toEqual({ path, removed: false });
    expect(readFileSync(join(folder, 'orders'), 'utf8').trimEnd().split('\n')).toEqual([
      '--user daemon-reload',
      '--user enable tabhold.service',
      '--user restart tabhold.service',
      '--user disable --now tabhold.service',
    ]);
  },
);
