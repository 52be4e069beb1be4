import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { attach, startDaemon } from '../endpoints/attaching.ts';
import { openSession } from '../executor/scripted-session.ts';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { startLink } from '../support/faulty-link.ts';
import { SOAK } from '../support/soak.ts';

let chromium: Chromium;

beforeAll(async () => {
  chromium = await startChromium();
});

test('a restart says what it cut off, and with --when-idle waits for it', async () => {
  const tabhold = await startDaemon();
  const session = await openSession(tabhold, { attach: chromium.url });
  const released = join(tabhold.folder, 'released');
  const waitForFile = `while (!require('node:fs').existsSync(${JSON.stringify(released)})) await page.waitForTimeout(20)`;
  const client = await connectCdp(session.cdpUrl);
  const run = session.run(`${waitForFile}; return 'done'`);
  const pid = await tabhold.pid();

  const givenUp = tabhold.spawn('daemon', 'stop', '--when-idle');
  const patient = tabhold.spawn('daemon', 'restart', '--when-idle', '--json');
  await Promise.all([givenUp, patient].map((one) => one.printed(/Waiting for 1 client and 1 run to finish/)));
  givenUp.kill('SIGINT');
  await client.close();
  await patient.printed(/Waiting for 1 run to finish/);
  expect(await tabhold.pid()).toBe(pid);
  writeFileSync(released, '');
  expect(await run).toMatchObject({ value: 'done' });
  const restarted = JSON.parse((await patient.done).stdout);
  expect([restarted.pid === pid, restarted.cutOff]).toEqual([false, undefined]);

  await Promise.all([connectCdp(session.cdpUrl), connectCdp(session.cdpUrl)]);
  await session.detach('await page.waitForTimeout(10_000)');
  const { stdout, stderr } = await tabhold.run('daemon', 'stop', '--json');
  expect(JSON.parse(stdout)).toEqual({ stopped: true, pid: restarted.pid, cutOff: { clients: 2, runs: 1 } });
  expect(stderr).toContain('cut off 2 clients and 1 run');
});

test.runIf(SOAK)('--end-sessions succeeds though a browser is away, and names the tabs that it left', async () => {
  const tabhold = await startDaemon({ waitForBrowser: '1m' });
  const link = await startLink(chromium);
  await attach(tabhold, link.via(chromium.url), { name: 'away' });
  link.refuse();
  link.reset();
  expect(await tabhold.json('daemon', 'stop', '--end-sessions')).toMatchObject({
    stopped: true,
    notices: [expect.stringMatching(/^Session away: Its tabs may be left open/)],
  });
  expect(await tabhold.json('session', 'list')).toEqual([]);
});
