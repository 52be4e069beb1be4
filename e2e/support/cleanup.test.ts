import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startChromium } from './chromium.ts';
import { openScope, scratchFolder } from './cleanup.ts';
import { isAlive, Program } from './program.ts';
import { repoPath } from './repo.ts';
import { startSite } from './site.ts';

const LEAVE_A_DAEMON = `
  const child = require('node:child_process').spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
  child.unref();
  process.stdout.write(String(child.pid));`;

async function leaveDaemon(folder) {
  return Number((await new Program([process.execPath, '-e', LEAVE_A_DAEMON], { env: { TMPDIR: folder } }).done).stdout);
}

test('clean-up ends the detached processes of its own scope and no others', async () => {
  const outer = await leaveDaemon(scratchFolder());
  const closeScope = openScope();
  const inner = await leaveDaemon(scratchFolder());
  await closeScope();
  expect([isAlive(outer), isAlive(inner)]).toEqual([true, false]);
});

test('the reaper cleans up when the process that it serves is gone', async () => {
  const folder = scratchFolder();
  const daemon = await leaveDaemon(folder);
  await new Program([process.execPath, repoPath('e2e/support/reaper.js'), folder]).done;
  expect([isAlive(daemon), existsSync(folder)]).toEqual([false, false]);
});

test('a restarted Chromium is another browser on the same port', async () => {
  const [chromium, site] = await Promise.all([startChromium({ headed: true }), startSite()]);
  const { pid, port, wsUrl } = chromium;
  await chromium.restart();
  expect([isAlive(pid), chromium.port, chromium.wsUrl === wsUrl]).toEqual([false, port, false]);
  const cdp = await chromium.cdp();
  expect(await cdp.evaluate(await cdp.openTab(site.twinUrl('/hello')), 'document.title')).toBe('/hello');
  await chromium.quit();
});
