import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { Program } from '../support/program.ts';
import { createTabhold, type Settings } from '../support/tabhold.ts';

/** From the range kept for documentation. It exists only inside a test's own network namespace. */
const ADDRESS = '192.0.2.1';
const onLinux = test.runIf(process.platform === 'linux');

let tls: { tlsCert: string; tlsKey: string };

beforeAll(() => {
  const folder = scratchFolder();
  tls = { tlsCert: join(folder, 'cert.pem'), tlsKey: join(folder, 'key.pem') };
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=box -addext subjectAltName=DNS:localhost,IP:${ADDRESS}`;
  execFileSync('openssl', [...args.split(' '), '-out', tls.tlsCert, '-keyout', tls.tlsKey], { stdio: 'pipe' });
});

/** A daemon on a network of its own, where it has an address that is not loopback. */
async function serveOnOwnNetwork(settings: Settings) {
  const tabhold = await createTabhold(settings);
  const script = `ip link set lo up && ip address add ${ADDRESS}/32 dev lo && exec "$@"`;
  const daemon = new Program(['unshare', '-rn', 'sh', '-c', script, 'sh', ...tabhold.command, 'daemon', 'run'], {
    env: tabhold.env,
  });
  await daemon.printed(/daemon started/);
  const enter = ['nsenter', '-t', `${daemon.child.pid}`, '--user', '--net', '--preserve-credentials'];
  const inside = async (command: string[], env) =>
    JSON.parse((await new Program([...enter, ...command], { env }).done).stdout);
  const caller = { TABHOLD_HOME: scratchFolder(), TABHOLD_TOKEN: tabhold.token, NODE_EXTRA_CA_CERTS: tls.tlsCert };
  const status = [...tabhold.command, 'status', '--json'];
  return {
    pid: daemon.child.pid,
    localStatus: () => inside(status, tabhold.env),
    remoteStatus: (scheme: string, env = {}) =>
      inside([...status, '--daemon', `${scheme}://${ADDRESS}:${tabhold.port}`], { ...caller, ...env }),
    get: (host: string) => {
      const options = { host: ADDRESS, port: tabhold.port, path: '/v1/daemon' };
      const headers = { host, authorization: `Bearer ${tabhold.token}` };
      const code = `http.get(${JSON.stringify({ ...options, headers })}, (answer) => answer.pipe(process.stdout))`;
      return inside([process.execPath, '-e', code], {});
    },
  };
}

test('serving other machines in the clear, or with a broken key, is refused before any port opens', async () => {
  const cases: [Settings, RegExp][] = [
    [{ host: ADDRESS }, /unencrypted.*tlsCert.*privateNetwork/],
    [{ tlsCert: tls.tlsCert }, /tlsKey is not set/],
    [{ tlsCert: tls.tlsCert, tlsKey: tls.tlsCert }, /Could not use tlsCert and tlsKey/],
  ];
  for (const [settings, words] of cases) {
    const { code, message, fix } = await (await createTabhold(settings)).error('daemon', 'start');
    expect(code).toBe('bad_config');
    expect(`${message} ${fix}`).toMatch(words);
  }
});

onLinux('with TLS, another machine needs TLS and the token, and this machine needs no certificate', async () => {
  const { pid, localStatus, remoteStatus, get } = await serveOnOwnNetwork({ host: '0.0.0.0', ...tls });
  expect(await remoteStatus('https')).toMatchObject({ daemon: { pid } });
  expect(await localStatus()).toMatchObject({ daemon: { pid } });
  expect(await remoteStatus('https', { TABHOLD_TOKEN: 'a-guess' })).toMatchObject({ error: { code: 'unauthorized' } });
  expect(await get(ADDRESS)).toMatchObject({ error: { message: 'Other machines must use TLS.' } });
});

onLinux('on a private network, plain HTTP is served under the allowed host names only', async () => {
  const settings = { host: ADDRESS, privateNetwork: true, allowedHosts: 'gpu-box' };
  const { pid, localStatus, remoteStatus, get } = await serveOnOwnNetwork(settings);
  expect(await remoteStatus('http')).toMatchObject({ daemon: { pid } });
  expect(await localStatus()).toMatchObject({ daemon: { pid } });
  expect(await get('GPU-box:9339')).toMatchObject({ pid });
  expect(await get('other-box:9339')).toMatchObject({ error: { fix: expect.stringContaining('allowedHosts') } });
});

test('over TLS, a caller with no daemon of its own runs a script and connects Playwright', async () => {
  const chromium = await startChromium();
  const server = await createTabhold(tls);
  await server.text('daemon', 'start');
  const caller = await createTabhold(
    {},
    {
      TABHOLD_DAEMON: `https://localhost:${server.port}`,
      TABHOLD_TOKEN: server.token,
      NODE_EXTRA_CA_CERTS: tls.tlsCert,
    },
  );

  const { cdpUrl } = await caller.newSession('--attach', chromium.url);
  await caller.text('exec', '-e', 'await page.setContent("<title>over TLS</title>")');
  expect(cdpUrl).toMatch(`wss://localhost:${server.port}/cdp/`);
  const client = `
    const browser = await (await import('playwright-core')).chromium.connectOverCDP(${JSON.stringify(cdpUrl)});
    console.log(await browser.contexts()[0].pages()[0].title());
    await browser.close();`;
  const program = new Program([process.execPath, '--input-type=module', '-e', client], { env: caller.env });
  expect(await program.done).toMatchObject({ stdout: 'over TLS\n', code: 0 });
  expect(await caller.text('ui')).toMatch(`https://localhost:${server.port}/ui/#`);
  expect(caller.processes()).toEqual([]);
});
