// Whatever stops, hangs or floods, a call ends with an answer or a cause.

import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { connectToEngine, playwrightUrl } from '../engine/connect.ts';
import { seeded } from '../support/random.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import { connectToTab, type Rig, startRig } from './rig.ts';

const FLOOD = `setInterval(() => history.replaceState(0, '', '/' +
  [...crypto.getRandomValues(new Uint8Array(10_000))].map((byte) => byte.toString(16)).join('')), 100)`;

const REPORTER = `<input oninput="with (new XMLHttpRequest()) open('GET', '/hit/' + value, false), send()">`;

let rig: Rig;

beforeAll(async () => {
  rig = await startRig({ pingAfter: '500ms', deadAfter: '2s' });
});

/** Runs a script in a target from outside tabhold, and does not wait for it. */
async function inside(targetId: string, expression: string): Promise<void> {
  rig.cdp.send('Runtime.evaluate', { expression }, await rig.cdp.attach(targetId)).catch(() => {});
}

test('a keeper that hangs shows as stalled and is replaced, and its clients are told why', async () => {
  const session = await rig.session();
  const { client } = await connectToTab(session);
  const old = await rig.keeper();

  await inside(old.hidden, 'for (;;);');

  await expect
    .poll(() => rig.browser(session))
    .toMatchObject({ state: 'stalled', detail: expect.stringContaining('keeper') });
  expect(await client.closed).toEqual({ code: 4001, reason: expect.stringContaining('the keeper hung') });
  expect(await (await connectToTab(session)).evaluate('1 + 1')).toBe(2);
  expect((await rig.keeper()).anchor).not.toBe(old.anchor);
});

test.runIf(SOAK)('a keeper that hangs is replaced even though no socket lasts as long as that takes', async () => {
  const session = await rig.session();
  const { client } = await connectToTab(session);
  const old = await rig.keeper();

  await inside(old.hidden, 'for (;;);');
  rig.link.cutRandomly({ seed: 1, everyMs: [2000, 2000] });

  expect(await client.closed).toEqual({ code: 4001, reason: expect.stringContaining('the keeper hung') });
  await until('another keeper', async () => (await rig.keeper()).anchor !== old.anchor);
  expect(await (await connectToTab(session)).evaluate('1 + 1')).toBe(2);
});

test.runIf(SOAK)("a stranger's tab that keeps changing its long URL does not starve a narrow link", async () => {
  const { evaluate } = await connectToTab(await rig.session());
  const stranger = await rig.cdp.openTab(rig.site.url('/stranger'));
  rig.link.shape({ bytesPerSecond: 100_000 });
  await rig.cdp.evaluate(stranger, `changes = 0, navigation.onnavigate = () => changes++, ${FLOOD}`);
  await until('a flood', () => rig.cdp.evaluate(stranger, 'changes > 30'));
  const before = rig.link.counts.down;

  expect(await evaluate('1 + 1')).toBe(2);

  expect(rig.link.counts.down - before).toBeLessThan(45_000);
  await rig.cdp.send('Target.closeTarget', { targetId: stranger });
});

test.runIf(SOAK)(
  'while the keeper, engines, executors and tabs are stopped, hung and killed at random, every call ends, and none runs twice',
  { timeout: 1_200_000 },
  async () => {
    const rounds = 24;
    const draw = seeded(13);
    const hitsOf = (name: string) => rig.site.requests.filter(({ url }) => url === `/hit/${name}`).length;
    const hit = (name: string) => `fetch('${rig.site.url(`/hit/${name}`)}').then(() => 1)`;
    const renderers = async () =>
      (await rig.cdp.send('SystemInfo.getProcessInfo')).processInfo.filter(({ type }) => type === 'renderer');

    /** A target's process is the one whose processor time grows while the target spins. */
    async function processOf(targetId: string): Promise<number> {
      const before = new Map((await renderers()).map(({ id, cpuTime }) => [id, cpuTime]));
      await rig.cdp.evaluate(targetId, 'for (const end = Date.now() + 400; Date.now() < end; );');
      const spent = ({ id, cpuTime }) => cpuTime - (before.get(id) ?? cpuTime);
      return (await renderers()).sort((a, b) => spent(b) - spent(a))[0].id;
    }

    const mishaps = ['keeper', 'engine', 'executor', 'tab'].flatMap((victim) =>
      ['stop', 'kill', 'hang'].map((harm) => [victim, harm]),
    );
    for (let round = 0, left = []; round < rounds; round++) {
      if (left.length === 0) left = [...mishaps];
      const [[victim, harm]] = left.splice(Math.floor(draw([0, left.length - 0.01])), 1);
      const session = await rig.session({ isolated: true });
      const exec = (script: string) =>
        rig.tabhold.run('exec', '-s', session.id, '--timeout', '5s', '--json', '-e', script);
      const tab = session.tabs[0].targetId;
      await expect.poll(() => rig.engineFrames()).toEqual([]);
      const { page } = await connectToEngine(await playwrightUrl(rig.tabhold, session));
      const [{ targetId: engine }] = await rig.engineFrames();
      await page.goto(rig.site.page('/victim', REPORTER));
      const bare = await connectToTab(session);
      const executorPid = JSON.parse((await exec('return process.pid')).stdout).value;
      const targetId = { keeper: (await rig.keeper()).hidden, engine, tab }[victim];
      const pid = targetId ? await processOf(targetId) : executorPid;

      // A page's own hang is for a client's timeout to end, and a bare client has none.
      const callers = {
        ...(victim === 'tab' && harm !== 'kill' ? {} : { bare: (name) => bare.evaluate(hit(name)) }),
        connect: (name) => page.fill('input', name, { timeout: 8000 }),
        async exec(name) {
          const spin = victim === 'executor' && harm === 'hang' ? '; for (;;);' : '';
          const { code, stdout } = await exec(`await page.evaluate(${JSON.stringify(hit(name))})${spin}`);
          if (code !== 0) throw new Error(JSON.parse(stdout).error.message);
        },
      };
      const calling = Object.entries(callers).map(async ([caller, call]) => {
        const outcomes: [name: string, failure: string | null][] = [];
        for (const until = Date.now() + 2000; Date.now() < until && !outcomes.at(-1)?.[1]; await sleep(20)) {
          const name = `${round}-${caller}-${outcomes.length}`;
          outcomes.push([
            name,
            await call(name).then(
              () => null,
              (error) => error.message,
            ),
          ]);
        }
        return outcomes;
      });
      await sleep(draw([100, 1000]));
      if (harm !== 'hang') process.kill(pid, harm === 'stop' ? 'SIGSTOP' : 'SIGKILL');
      else if (victim === 'engine') void (await rig.engineIn(engine))('for (;;);').catch(() => {});
      else if (targetId) await inside(targetId, 'for (;;);');

      const outcomes = await Promise.race([Promise.all(calling), sleep(45_000, null, { ref: false })]);
      expect(outcomes, `calls after ${harm} of the ${victim}`).not.toBeNull();
      // What was stopped may now run what it still holds.
      if (harm === 'stop')
        await Promise.resolve()
          .then(() => process.kill(pid, 'SIGCONT'))
          .catch(() => {});
      await rig.tabhold.api('DELETE', `/v1/sessions/${session.id}`);
      for (const [name, failure] of outcomes.flat()) {
        expect(failure, name).not.toBe('');
        expect(failure === null ? [1] : [0, 1], `${name}, at ${harm} of the ${victim}`).toContain(hitsOf(name));
      }
    }
  },
);
