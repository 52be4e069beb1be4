// Chrome's own switch, at chrome://inspect/#remote-debugging, with a real prompt and a real key press.

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { chromiumPath, FLAGS, startDisplay } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { freePort } from '../support/ports.ts';
import { isAlive, Program } from '../support/program.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { attach, browserOf, expectWorking, failureOf, startDaemon } from './attaching.ts';

const hasXvfb = process.platform === 'linux';

let tabhold: Tabhold;
let profile: string;
let port: number;
let display: string;

beforeAll(async () => {
  [profile, port, display] = [scratchFolder(), await freePort(), await startDisplay()];
  writeFileSync(join(profile, 'Local State'), '{"devtools":{"remote_debugging":{"user-enabled":true}}}');
  // The switch takes the port that it had last.
  writeFileSync(join(profile, 'DevToolsActivePort'), `${port}\n/devtools/browser`);
  const flags = [...FLAGS, `--user-data-dir=${profile}`, 'about:blank'];
  const chromium = new Program([chromiumPath(), ...flags], { env: { DISPLAY: display, TMPDIR: profile } });
  [tabhold] = await Promise.all([
    startDaemon({ deadAfter: '2s', waitForBrowser: '1s' }),
    chromium.printed(/DevTools listening/),
  ]);
});

const press = (...keys: string[]) =>
  execFileSync('xdotool', ['key', ...keys], { env: { ...process.env, DISPLAY: display } });
const allow = () => press('Tab', 'Return');
const decline = () => press('Escape');
const prompted = (daemon = tabhold) =>
  until('the prompt', async () => (await daemon.status()).browsers.some(({ detail }: any) => /to allow/.test(detail)));

test.runIf(SOAK && hasXvfb)(
  'one attempt waits for the person past every time limit, and says what it waits for',
  async () => {
    const link = await startLink({ port });
    const command = tabhold.spawn('session', 'new', '--attach', link.port, '--json');
    await command.printed(/allow remote debugging/);
    await sleep(2500); // Longer than deadAfter and waitForBrowser.
    allow();
    const session = JSON.parse((await command.done).stdout);
    await expectWorking(session);
    expect(link.counts.websockets).toBe(1);

    link.reset();
    await prompted();
    decline();
    await expect
      .poll(() => browserOf(tabhold, session))
      .toMatchObject({ state: 'failed', detail: expect.stringContaining('declined') });
    await sleep(500); // A retry would have come by now.
    expect(link.counts.websockets).toBe(2);
    link.close();
    await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
  },
);

test.runIf(hasXvfb)('a refusal is reported and not retried', async () => {
  const link = await startLink({ port });
  const failure = failureOf(tabhold, `${link.port}`);
  await prompted();
  decline();
  expect(await failure).toMatchObject({ code: 'endpoint_forbidden', message: expect.stringContaining('declined') });
  expect(link.counts.websockets).toBe(1);
});

test.runIf(hasXvfb)('two sessions asked for at once, by the profile folder, need one approval', async () => {
  const sessions = Promise.all([attach(tabhold, profile), attach(tabhold, `${profile}/`)]);
  await prompted();
  allow();
  for (const session of await sessions) await expectWorking(session);
});

test.runIf(hasXvfb)(
  'an allowed link outlasts its sessions and the idle limit, until it is released or drops',
  async () => {
    const link = await startLink({ port });
    const own = await startDaemon({ idleExit: '1s' });
    const use = async () => {
      const session = await own.api('POST', '/v1/sessions', { attach: `${link.port}` });
      await expectWorking(session);
      await own.api('DELETE', `/v1/sessions/${session.id}`);
      return session;
    };
    const useAllowed = async () => (await Promise.all([use(), prompted(own).then(allow)]))[0];

    const { browserId } = await useAllowed();
    await sleep(1500); // Longer than idleExit.
    await use();
    expect(link.counts.websockets).toBe(1);
    expect(await own.text('status')).toContain('`tabhold release` closes it');
    expect(await own.json('release')).toEqual({ settled: [browserId], notices: [] });
    expect((await own.status()).browsers).toEqual([]);

    await useAllowed();
    const pid = await own.pid();
    link.reset();
    await until('the daemon to leave for being idle', () => !isAlive(pid));
    expect(link.counts.websockets).toBe(2);
  },
);
