import { beforeAll, expect, test } from 'vitest';
import { clientOf, startDaemon } from '../endpoints/attaching.ts';
import { answering, type Certificate, createCertificate, echoServer, startGateway } from '../endpoints/servers.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { freePort } from '../support/ports.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';

const STEPS =
  'endpoint lookup tcp tls discovery upgrade cdp round-trip compression throughput keeper click engine'.split(' ');

let chromium: Chromium;
let tabhold: Tabhold;
let tls: Certificate;
/** Taken once, since what a test has ended may still be closing when the next begins. */
let untouched: string[];

beforeAll(async () => {
  tls = createCertificate('browser.test');
  [chromium, tabhold] = await Promise.all([startChromium(), startDaemon({}, { SSL_CERT_FILE: tls.file })]);
  untouched = await contents();
});

async function doctor(attach: string): Promise<any> {
  const { ok, checks } = await tabhold.api('POST', '/v1/doctor', { attach });
  expect(checks.map(({ name }: any) => name)).toEqual(STEPS);
  return { ok, checks, ...Object.fromEntries(checks.map((check: any) => [check.name, check])) };
}

/** Hidden targets and contexts too. */
async function contents(): Promise<string[]> {
  const cdp = await chromium.cdp();
  const { targetInfos } = await cdp.send('Target.getTargets', { filter: [{ type: 'page' }, { type: 'other' }] });
  const { browserContextIds } = await cdp.send('Target.getBrowserContexts');
  return [...targetInfos.map(({ targetId }: any) => targetId), ...browserContextIds].sort();
}

test('a sound endpoint passes every step, and nothing is left in its browser', async () => {
  const gateway = await startGateway(chromium, { tls });
  const report = await doctor(`https://browser.test:${gateway.port}`);
  expect(report.ok).toBe(true);
  for (const step of [...STEPS.slice(0, 7), 'compression', 'keeper', 'engine'])
    expect(report[step].status, step).toBe('ok');
  expect(report.cdp.message).toMatch(/Chrome\/\d+/);
  expect(report.throughput.message).toMatch(/B\/s from the browser/);
  await expect.poll(contents).toEqual(untouched);
  await expect.poll(() => gateway.clients.size).toBe(0);
  expect((await tabhold.status()).browsers).toEqual([]);
});

test('a refused host name is explained, and a session on the same browser is not disturbed', async () => {
  const session = await tabhold.api('POST', '/v1/sessions', { attach: chromium.url });
  defer(() => tabhold.api('DELETE', `/v1/sessions/${session.id}`));
  const evaluate = await clientOf(session);
  const before = await contents();

  const report = await doctor(`gpu-box.test:${chromium.port}`);
  expect(report.discovery).toMatchObject({ status: 'ok', message: expect.stringContaining('refuses this host name') });
  expect(report.keeper.status).toBe('ok');
  await expect.poll(contents).toEqual(before);
  expect(await evaluate('6 * 7')).toBe(42);
  expect((await tabhold.status()).browsers).toMatchObject([{ link: { mode: 'keeper', drops: 0 } }]);
});

/** A gateway that cuts the link at the `nth` command of this method. */
async function cuttingAt(method: string, nth = 1): Promise<string> {
  let seen = 0;
  const gateway = await startGateway(chromium, {
    intercept(command, daemon) {
      if (command.method !== method || ++seen < nth) return false;
      daemon.terminate();
      return true;
    },
  });
  return gateway.url;
}

test.each([
  ['endpoint', () => 'ftp://gpu-box'],
  ['lookup', () => 'gpu-box.invalid:9222'],
  ['tcp', async () => `${await freePort()}`],
  ['tls', async () => (await startGateway(chromium, { tls: createCertificate('other.test') })).url],
  ['discovery', () => answering(401, '')],
  ['discovery', () => answering(200, '<h1>Hello</h1>')],
  ['upgrade', async () => (await startGateway(chromium, { refuse: ({ kind }) => kind === 'upgrade' && 403 })).url],
  ['cdp', echoServer],
  ['round-trip', () => cuttingAt('Browser.getVersion', 3)],
  ['throughput', () => cuttingAt('Runtime.evaluate', 2)],
  ['keeper', () => cuttingAt('Target.exposeDevToolsProtocol')],
])('a break at %s is blamed alone, with a fix, and leaves nothing', async (broken, endpoint) => {
  const { ok, checks } = await doctor(await endpoint());
  expect(ok).toBe(false);
  expect(checks.filter(({ status }: any) => status === 'fail')).toMatchObject([
    { name: broken, fix: expect.any(String) },
  ]);
  for (const { status } of checks.slice(STEPS.indexOf(broken) + 1)) expect(status).toBe('skipped');
  await expect.poll(contents).toEqual(untouched);
});

test('a provider that declines compression and the keeper gets warnings, and is left clean', async () => {
  const gateway = await startGateway(chromium, {
    compress: false,
    intercept({ id, method, sessionId }, daemon) {
      if (method !== 'Target.exposeDevToolsProtocol') return false;
      daemon.send(JSON.stringify({ id, error: { code: -32000, message: 'Not allowed' }, sessionId }));
      return true;
    },
  });
  const warning = { status: 'warn', fix: expect.any(String) };
  expect(await doctor(gateway.url)).toMatchObject({ ok: true, compression: warning, keeper: warning });
  await expect.poll(contents).toEqual(untouched);
});

test.runIf(SOAK)('a slow link is measured, with the cost of a click and what would cut it', async () => {
  const link = await startLink(chromium, { delayMs: 55, bytesPerSecond: 70_000 });
  const report = await doctor(link.url);
  expect(report).toMatchObject({
    ok: true,
    throughput: { status: 'warn' },
    click: { status: 'warn', fix: expect.stringMatching(/--daemon.*--pipeline-input/) },
  });
  const [, amount, unit] = /about ([\d.]+)(m?s) to a click by Playwright/.exec(report.click.message)!;
  expect(Number(amount) * (unit === 's' ? 1000 : 1)).toBeGreaterThanOrEqual(5 * 110);
});

test('the command exits with 1 and prints the fix when a step fails', async () => {
  const { code, stdout } = await tabhold.run('doctor', '--attach', await freePort());
  expect(code).toBe(1);
  expect(stdout).toContain('--remote-debugging-port');
});
