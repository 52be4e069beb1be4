import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Database } from '../../apps/daemon/src/store/sqlite.ts';
import { type Chromium, chromiumPath, startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { isAlive } from '../support/program.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { expectWorking, startDaemon } from './attaching.ts';

let chromium: Chromium;
let tabhold: Tabhold;

beforeAll(async () => {
  [chromium, tabhold] = await Promise.all([startChromium(), startDaemon()]);
});

/**
 * A provider whose running browsers are files. It refuses to release one twice, or while there is a file `offline`.
 * A command waits at a step while there is a file `hold-<step>`.
 */
function createProvider(on = tabhold) {
  const cwd = scratchFolder();
  const step = (name: string) => `touch at-${name}; while [ -e hold-${name} ]; do sleep 0.02; done`;
  const commands = {
    attach: `${step('start')}; touch browser-$$; ${step('made')}; echo '{"url":"${chromium.url}","id":'$$'}'; ${step('printed')}`,
    release: `id=$(sed 's/.*"id"://; s/}//'); ${step('release')}; [ ! -e offline ] && rm browser-$id || { echo no network >&2; exit 7; }; ${step('released')}`,
    cwd,
  };
  return {
    set: (name: string) => writeFileSync(join(cwd, name), ''),
    clear: (name: string) => rmSync(join(cwd, name)),
    reaches: (name: string) => expect.poll(() => existsSync(join(cwd, `at-${name}`))).toBe(true),
    billed: () => readdirSync(cwd).filter((name) => name.startsWith('browser-')).length,
    open: (request: object = {}, more: object = {}) =>
      on.api('POST', '/v1/sessions', { commands: { ...commands, ...more }, ...request }),
  };
}

const end = (session: any) => tabhold.api('DELETE', `/v1/sessions/${session.id}`);
const unreleased = async (on = tabhold) => (await on.status()).unreleased;

function inDatabase<T>(on: Tabhold, use: (db: Database) => T): T {
  const db = new Database(join(on.home, 'tabhold.db'));
  try {
    return use(db);
  } finally {
    db.close();
  }
}

async function expectNothingOwed(on = tabhold): Promise<void> {
  await expect.poll(() => inDatabase(on, (db) => db.prepare('SELECT id FROM browsers').all())).toEqual([]);
  const left = ['commands', 'profiles'].map((name) => join(on.home, name)).filter(existsSync);
  expect(left.flatMap((folder) => readdirSync(folder))).toEqual([]);
}

test.runIf(SOAK)(
  'a --ttl that ends offline leaves a debt that is shown, outlasts idleExit and a stop, and is paid',
  async () => {
    const own = await startDaemon({ idleExit: '1s' });
    const provider = createProvider(own);
    provider.set('offline');
    const { browserId } = await provider.open({ ttlMs: 1000 });
    await expect.poll(async () => (await unreleased(own))[0]?.overdueMs).toBeGreaterThan(1500);
    const [status, doctor] = await Promise.all([own.text('status'), own.api('POST', '/v1/doctor', {})]);
    expect(status).toMatch(new RegExp(`${browserId} \\(command\\) may still be running.*exited with 7`));
    expect(doctor.checks).toContainEqual(expect.objectContaining({ name: `release ${browserId}`, status: 'fail' }));
    expect(await own.events('browser.release_failed')).toHaveLength(1);

    expect((await own.json('daemon', 'stop')).notices).toEqual([expect.stringContaining(`${browserId} (command)`)]);
    const { pid } = await own.json('daemon', 'start');
    await expect.poll(() => unreleased(own)).toMatchObject([{ nextTryMs: expect.any(Number) }]);
    expect(provider.billed()).toBe(1);
    provider.clear('offline');
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(provider.billed()).toBe(0);
    await expectNothingOwed(own);
  },
);

test.each(SOAK ? ['start', 'made', 'printed', 'release', 'released'] : ['made', 'released'])(
  'a daemon that is killed at the step %s of a command leaves the next one to release the browser, once',
  async (step) => {
    const provider = createProvider();
    provider.set(`hold-${step}`);
    const life = provider
      .open()
      .then(end)
      .catch(() => {});
    await provider.reaches(step);
    await tabhold.killDaemon();
    await life;
    await tabhold.text('daemon', 'start');
    expect(await unreleased()).toMatchObject([{ cause: null }]);
    provider.clear(`hold-${step}`);
    await expectNothingOwed();
    expect([provider.billed(), await tabhold.events('browser.release_failed')]).toEqual([0, []]);
  },
);

test('a daemon that is stopped while the attach command runs releases its browser first', async () => {
  const provider = createProvider();
  provider.set('hold-made');
  const making = provider.open().catch((error) => error);
  await provider.reaches('made');
  const stopping = tabhold.json('daemon', 'stop');
  expect(String(await making)).toContain('stopping');
  provider.clear('hold-made');
  expect((await stopping).notices).toBeUndefined();
  expect(provider.billed()).toBe(0);
  await tabhold.text('daemon', 'start');
  await expectNothingOwed();
});

test('an attach command that fails after it has printed an endpoint has its browser released', async () => {
  const provider = createProvider();
  const attach = `touch browser-1; echo '{"url":"${chromium.url}","id":1}'; exit 3`;
  await expect(provider.open({}, { attach })).rejects.toThrow('exited with 3');
  expect(provider.billed()).toBe(0);
});

test('`release` tries at once and shows stderr, and with --forget gives one browser up', async () => {
  const [paid, forgotten] = [createProvider(), createProvider()];
  const sessions = [await paid.open(), await forgotten.open()];
  for (const provider of [paid, forgotten]) provider.set('offline');
  for (const session of sessions) await end(session);
  paid.clear('offline');
  expect(await tabhold.run('release')).toMatchObject({ code: 1, stderr: expect.stringContaining('no network') });
  expect(paid.billed()).toBe(0);

  for (const body of [{ forget: true }, { id: 'none' }])
    await expect(tabhold.api('POST', '/v1/browsers/release', body)).rejects.toThrow('usage');
  const { browserId } = sessions[1];
  expect(await tabhold.text('release', browserId, '--forget')).toBe(`Forgot browser ${browserId}.`);
  await expectNothingOwed();
  expect(forgotten.billed()).toBe(1);
});

test.runIf(SOAK)(
  'a late release waits for a newer browser of the same commands, unless it reads which one to end',
  async () => {
    const [exact, blind] = [createProvider(), createProvider()];
    const byName = { release: '[ ! -e offline ] && rm -f browser-*' };
    for (const provider of [exact, blind]) provider.set('offline');
    await end(await exact.open());
    await end(await blind.open({}, byName));
    const newer = [await exact.open(), await blind.open({}, byName)];
    for (const provider of [exact, blind]) provider.clear('offline');

    const waiting = { cause: expect.stringContaining(`waits for browser ${newer[1].browserId}`) };
    await expect.poll(unreleased).toMatchObject([waiting]);
    expect([exact.billed(), blind.billed()]).toEqual([1, 2]);
    for (const session of newer) await end(session);
    await expectNothingOwed();
  },
);

const launched = (on: Tabhold) => on.processes().filter(({ command }) => /--tabhold-launch|--type=/.test(command));

test('a launched browser whose pid was never stored is ended by the next daemon', async () => {
  const program = join(scratchFolder(), 'browser');
  const own = await startDaemon({ chromium: program });
  const pid = await own.pid();
  writeFileSync(program, `#!/bin/sh\nkill -9 ${pid}; exec '${chromiumPath()}' "$@"`, { mode: 0o755 });
  // The kill races with the write of the pid, so the write is made to lose.
  inDatabase(own, (db) =>
    db.exec(`CREATE TRIGGER too_late BEFORE INSERT ON link_memory WHEN NEW.key = 'route.launched' OR NEW.value = 'null'
             BEGIN SELECT RAISE(IGNORE); END`),
  );
  await expect(own.api('POST', '/v1/sessions', {})).rejects.toThrow();
  await expect.poll(() => launched(own).length).toBeGreaterThan(1);

  await own.text('daemon', 'start');
  await expectNothingOwed(own);
  await expect.poll(() => launched(own)).toEqual([]);
});

test.runIf(SOAK)(
  'a kill at any moment of `session new` or `session end` leaves no launched browser',
  async () => {
    const delays = [0, 10, 40, 150, 500];
    for (const [ends, delay] of [false, true].flatMap((ends) =>
      delays.map((ms) => [ends, ends ? ms / 5 : ms] as const),
    )) {
      const pid = await tabhold.pid();
      const session = ends && (await tabhold.api('POST', '/v1/sessions', {}));
      const act = (session ? end(session) : tabhold.api('POST', '/v1/sessions', {})).catch(() => {});
      setTimeout(() => process.kill(pid, 'SIGKILL'), delay);
      await act;
      await expect.poll(() => isAlive(pid)).toBe(false);
      await tabhold.text('daemon', 'start');
      for (const kept of await tabhold.api('GET', '/v1/sessions')) {
        await expectWorking(kept);
        await end(kept);
      }
      await expectNothingOwed();
      await expect.poll(() => launched(tabhold)).toEqual([]);
    }
  },
  90_000,
);
