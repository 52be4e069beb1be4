import { beforeAll, expect, test } from 'vitest';
import { connectMcp } from '../agents/mcp-client.ts';
import { type Rig, startRig } from '../keeper/rig.ts';
import { closeLid } from '../support/lid.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';

/** The long form has the default limits. */
const SLEEP_MS = SOAK ? 65_000 : 5000;
const LIMIT_MS = SOAK ? 60_000 : 4000;

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

test('a sleep counts against no run, wait or --ttl', { timeout: SLEEP_MS + 40_000 }, async () => {
  const { tabhold, site } = rig;
  const [clicker, local, agent, library] = await Promise.all([
    rig.session(),
    rig.session({ engine: 'local' }),
    rig.session(),
    rig.session(),
  ]);
  // The scripts wait here, so that the sleep comes in the middle of each.
  const waiting: (() => void)[] = [];
  const gate = site.route('/gate', (_, response) => waiting.push(() => response.end('open')));
  const shop = site.page('/shop', '<button onclick="this.textContent++">0</button>');
  const pass = `await fetch('${gate}', { signal: AbortSignal.timeout(${LIMIT_MS}) })`;
  const limit = SOAK ? [] : ['--timeout', `${LIMIT_MS}ms`];
  const [mcp] = await Promise.all([
    connectMcp(tabhold, [...tabhold.command, 'mcp', '-s', agent.id, '--answer-within', `${LIMIT_MS}ms`]),
    ...[clicker, local, agent, library].map(({ id }) =>
      tabhold.text('exec', '-s', id, '-e', `void await page.goto('${shop}')`),
    ),
  ]);

  const clicks = `for (let click = 1; click <= 20; click++) {
      await page.click('button');
      if (click === 3) ${pass};
    }
    return page.textContent('button')`;
  const waits = `const timers = [
      new Promise((ring) => setTimeout(ring, ${LIMIT_MS}, 'setTimeout')),
      require('node:timers/promises').setTimeout(${LIMIT_MS}, 'timers/promises'),
    ];
    return Promise.race([page.goto('${gate}?local', { timeout: ${LIMIT_MS} }).then(() => 'loaded'), ...timers])`;
  const program = `require(${JSON.stringify(repoPath('dist/library.js'))}).connect()
    .then((tabhold) => tabhold.sessions.get('${library.id}'))
    .then((session) => session.exec(${JSON.stringify(`${pass}; return 'library'`)}))
    .then(({ value }) => console.log(value))`;
  const results = Promise.all([
    tabhold.text('exec', '-s', clicker.id, ...limit, '-e', clicks),
    tabhold.text('exec', '-s', local.id, ...limit, '-e', waits),
    // The test's own client stays awake.
    mcp.client
      .callTool({ name: 'execute', arguments: { code: `${pass}; return 'agent'` } }, undefined, { timeout: 2 * 60_000 })
      .then(({ content }: any) => content[0].text),
    new Program([process.execPath, '-e', program], { env: tabhold.env }).done.then((end) => end.stdout + end.stderr),
  ]);
  await until('every script to wait', () => waiting.length === 4);
  const unused = await rig.session({ ttlMs: 2000 });

  await closeLid(tabhold, SLEEP_MS);
  await tabhold.status();
  for (const open of waiting) open();

  expect(await results).toEqual(['20', 'loaded', expect.stringMatching(/^"?agent/), 'library\n']);
  expect(await tabhold.events('link.stalled')).toEqual([]);
  const lifeOf = async (type: string) => Date.parse((await tabhold.event(type, { sessionId: unused.id })).at);
  expect((await lifeOf('session.ended')) - (await lifeOf('session.created'))).toBeGreaterThan(SLEEP_MS + 500);
});

test.runIf(SOAK)('a script that blocks without using the processor is not taken to have slept', async () => {
  const session = await rig.session();
  const script = `const start = performance.now();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1600);
    return performance.now() - start`;
  expect(Number(await rig.tabhold.text('exec', '-s', session.id, '-e', script))).toBeGreaterThan(1590);
});

test.runIf(SOAK)('an endless loop still times out after a sleep', async () => {
  const session = await rig.session();
  const script = `console.log('spinning'); await page.title(); for (;;);`;
  const run = rig.tabhold.spawn('exec', '-s', session.id, '--timeout', '2s', '-e', script);
  await run.printed(/spinning/);
  await closeLid(rig.tabhold, 2500);
  expect(await run.done).toMatchObject({ code: 5, stderr: expect.stringContaining('passed its deadline of 2s') });
});
