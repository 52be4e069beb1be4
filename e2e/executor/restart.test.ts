import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { isAlive } from '../support/program.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { eventsFrom, openSession, type ScriptedSession } from './scripted-session.ts';

let chromium: Chromium;
let tabhold: Tabhold;
let session: ScriptedSession;

beforeAll(async () => {
  tabhold = await createTabhold();
  [chromium] = await Promise.all([startChromium(), tabhold.text('daemon', 'start')]);
  session = await openSession(tabhold, { attach: chromium.url });
});

beforeEach(() => session.value("state.kept = 1; await page.evaluate('window.count = 0')"));

test("the next daemon adopts a killed one's executor, its state, the result it finished meanwhile, and its queue", async () => {
  const pid = await session.value('process.pid');
  const running = await session.begin(`const fs = require('fs');
    console.log('before');
    while (!fs.existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 10));
    console.log('meanwhile');
    setTimeout(() => fs.writeFileSync('done', ''), 50);
    return 42`);
  const queued = await session.detach("[process.pid, state.kept, await page.evaluate('++count')]");
  await tabhold.killDaemon();
  writeFileSync(join(tabhold.folder, 'go'), '');
  await until('the script to finish', () => existsSync(join(tabhold.folder, 'done')));
  await tabhold.text('daemon', 'start');
  expect(await session.wait(running)).toMatchObject({ status: 'ok', value: 42, output: 'before\nmeanwhile\n' });
  expect((await session.wait(queued)).value).toEqual([pid, 1, 1]);
});

test('a waiting command outlives a restart, and reports a call that was cut without repeating it', async () => {
  const code = "await page.evaluate('count++'); console.log('counted'); await page.waitForFunction('false')";
  const command = tabhold.spawn('exec', '-s', session.id, '-e', code);
  await command.printed(/counted/);
  await tabhold.text('daemon', 'restart');
  expect(await command.done).toMatchObject({ code: 6, stdout: 'counted\n' });
  expect(await session.value("[state.kept, await page.evaluate('count')]")).toEqual([1, 1]);
});

test('an adopted executor that is busy can still be stopped', async () => {
  const id = await session.begin("console.log('spinning'); for (;;);");
  await tabhold.killDaemon();
  await tabhold.text('daemon', 'start');
  expect(await session.cancel(id)).toMatchObject({ status: 'cancelled', output: 'spinning\n' });
  expect(await session.value('state.kept')).toBe(1);
});

test('a run whose executor died along with the daemon is reported, not repeated', async () => {
  const id = await session.begin(
    "await page.evaluate('count++'); console.log(process.pid); await new Promise(() => {})",
  );
  const pid = Number((await session.show(id)).output);
  await tabhold.killDaemon();
  process.kill(pid, 'SIGKILL');
  await tabhold.text('daemon', 'start');
  expect(await session.wait(id)).toMatchObject({ status: 'interrupted', error: { code: 'executor_crashed' } });
  expect(await session.run("page.evaluate('count')")).toMatchObject({
    value: 1,
    warnings: [expect.stringContaining('`state` was lost')],
  });
});

test('ending a session ends its executor and its runs, and a prune then removes their files', async () => {
  const ending = await openSession(tabhold, { attach: chromium.url });
  const [pid, file] = await ending.value('[process.pid, await page.screenshot()]');
  const id = await ending.begin("console.log('.'); await new Promise(() => {})");
  const waiting = await tabhold.fetch('GET', `/v1/runs/${id}/events`);
  await tabhold.api('DELETE', `/v1/sessions/${ending.id}`);
  expect((await eventsFrom(waiting)).at(-1).run.status).toBe('cancelled');
  await until('the executor to go', () => !isAlive(pid));
  expect(existsSync(file)).toBe(true);
  await tabhold.api('POST', '/v1/sessions/prune');
  expect(existsSync(file)).toBe(false);
});

test.runIf(SOAK)(
  'an executor that nobody adopts within grace leaves its data to the next, also when busy, and from a state folder too deep for a socket',
  async () => {
    const orphaning = await createTabhold({ grace: '1s' });
    const home = join(orphaning.folder, 'deep'.repeat(30));
    Object.assign(orphaning, { home }).env.TABHOLD_HOME = home;
    await orphaning.text('daemon', 'start');
    const orphan = await openSession(orphaning, { attach: chromium.url });
    const pid = await orphan.value('state.rows = [1]; return process.pid');
    const busy = await orphan.begin("state.rows.push(2); console.log('spinning'); for (;;);");
    await orphaning.killDaemon();
    await until('the executor to exit', () => !isAlive(pid));
    await orphaning.text('daemon', 'start');
    expect((await orphan.wait(busy)).error.message).toContain('the data in `state` is kept');
    expect(await orphan.value('state.rows')).toEqual([1, 2]);
  },
);

test.runIf(SOAK)(
  "a job's rows can be read after its browser has died, the daemon has exited as idle and its executor has ended",
  async () => {
    const [night, doomed] = await Promise.all([createTabhold({ grace: '1s', idleExit: '1s' }), startChromium()]);
    await night.text('daemon', 'start');
    const job = await openSession(night, { attach: doomed.url });
    await job.value('state.rows = [{ id: 1 }]; state.tab = page; 0');
    await doomed.restart();
    const allHasEnded = () => until('the daemon and the executor to exit', () => night.processes().length === 0);
    await allHasEnded();
    if (SOAK) {
      // This starts an executor, which takes `state` and then finds that the script needs the browser.
      expect(await night.error('exec', '-e', 'state.rows.push(page.url())')).toMatchObject({ code: 'browser_gone' });
      await allHasEnded();
    }
    expect(await night.run('exec', '-e', 'state.rows')).toMatchObject({
      code: 0,
      stdout: '[{"id":1}]\n',
      stderr: expect.stringContaining('was kept, but not state.tab.'),
    });
  },
);

test('a reset also drops what an executor has left', async () => {
  await session.run('process.exit()');
  const file = join(tabhold.home, 'runs', session.id, 'state.bin');
  expect(existsSync(file)).toBe(true);
  await session.post('reset');
  expect(existsSync(file)).toBe(false);
  expect(await session.run('Object.keys(state)')).toMatchObject({ value: [], warnings: [] });
});
