import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { inTerminal } from './in-terminal.ts';

let tabhold: Tabhold;
let site: Site;
let id: string;

beforeAll(async () => {
  [tabhold, site] = await Promise.all([createTabhold(), startSite()]);
  id = await tabhold.text('session', 'new', '--name', 'main');
  await tabhold.text('exec', '-e', 'await page.setContent("<h1>Shop</h1><button>Buy</button>")');
});

/** A script that goes on only once the test opens the gate, and counts how often it ran. */
function gate(name: string) {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const url = site.route(`/${name}`, (_, response) => opened.then(() => response.end()));
  const arrivals = () => site.requests.filter((request) => request.url === `/${name}`).length;
  const reached = () => expect.poll(arrivals).toBe(1);
  return { pass: `await fetch('${url}')`, open: open!, arrivals, reached };
}

describe('exec', () => {
  test('prints output, then a string as it is and anything else as JSON', async () => {
    expect((await tabhold.run('exec', '-e', 'console.log("one"); return "a\\n\\"b\\""')).stdout).toBe('one\na\n"b"\n');
    expect((await tabhold.run('exec', { input: 'return { n: [1, null] }' })).stdout).toBe('{"n":[1,null]}\n');
    expect((await tabhold.run('exec', '-e', 'let nothing')).stdout).toBe('');
    expect(await tabhold.json('exec', '-e', 'console.log("one"); return 42')).toMatchObject({
      id: expect.stringMatching(/^r/),
      sessionId: id,
      status: 'ok',
      value: 42,
      output: 'one\n',
      warnings: [],
      error: null,
      durationMs: expect.any(Number),
    });
  });

  test('runs a UTF-16 file with CRLF like a clean one, and locates its error', async () => {
    const source = '\ufeffconsole.log(`é\r\n日本`);\r\nthrow new Error("sold out");\r\n';
    writeFileSync(join(tabhold.folder, 'buy.js'), source, 'utf16le');
    expect(await tabhold.run('exec', '-f', 'buy.js')).toMatchObject({
      code: 1,
      stdout: 'é\n日本\n',
      stderr: expect.stringMatching(/error \(script_error\): .*sold out.*buy\.js:3/s),
    });
  });

  test('is cancelled by Ctrl-C', async () => {
    const { pass, reached } = gate('interrupted');
    const exec = tabhold.spawn('exec', '--json', '-e', pass);
    await reached();
    exec.kill('SIGINT');
    const { code, stdout } = await exec.done;
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { status: 'cancelled', error: { code: 'cancelled' } }]);
  });

  test('streams, says what it waits for, and once killed is collected by run wait', async () => {
    const { pass, open, arrivals } = gate('killed');
    const args = ['exec', '--run-id', 'order', '-e', `console.log("early"); ${pass}; return "late"`];
    const exec = tabhold.spawn(...args);
    await exec.printed(/early/);
    const [, run] = await exec.printed(/Waiting for run (\w+)…/);
    exec.kill();
    expect(await tabhold.json('run', 'show', run)).toMatchObject({ status: 'running', output: 'early\n' });
    open();
    expect(await tabhold.text('run', 'wait', run)).toBe('early\nlate');
    expect(await tabhold.text(...args)).toBe('early\nlate');
    expect(arrivals()).toBe(1);
    expect(await tabhold.text('run', 'list', '-n', 1)).toMatch(new RegExp(`\n${run} +${id} +order +ok`));
  });

  test('detaches, and run wait exits as exec would have', async () => {
    const run = await tabhold.text('exec', '--detach', '--timeout', '100ms', '-e', gate('never').pass);
    expect(await tabhold.error('run', 'wait', run)).toMatchObject({ exit: 5, code: 'timeout' });
    expect(await tabhold.text('run', 'cancel', run)).toBe(`Run ${run} had already finished: timeout.`);
    expect(await tabhold.error('run', 'wait', 'r0')).toMatchObject({ exit: 4, code: 'run_not_found' });
  });
});

describe('with a daemon elsewhere', () => {
  async function remote() {
    const link = await startLink(tabhold);
    const preload = join(tabhold.folder, 'laptop.cjs');
    writeFileSync(preload, "require('node:os').hostname = () => 'laptop';");
    const variables = { TABHOLD_DAEMON: link.url, TABHOLD_TOKEN: tabhold.token, NODE_OPTIONS: `--require ${preload}` };
    return { link, laptop: await createTabhold({}, variables) };
  }

  test('a script costs one exchange, and runs once wherever that is cut', async () => {
    const { link, laptop } = await remote();
    const script =
      'state.ran = (state.ran ?? 0) + 1; console.log("é".repeat(300)); console.log("end"); return state.ran';
    const printed = (times: number) => `${'é'.repeat(300)}\nend\n${times}`;
    expect(await laptop.text('exec', '-e', script)).toBe(printed(1));
    const { connections, up, down } = link.counts;
    expect(connections).toBe(1);

    const cuts = [
      ...[1, up - 20].map((bytes) => ['up', bytes] as const),
      ...[0.01, 0.25, 0.5, 0.9].map((part) => ['down', Math.round(down * part)] as const),
    ];
    for (const [index, [direction, bytes]] of cuts.entries()) {
      link.resetAfter(direction, bytes);
      expect(await laptop.text('exec', '-e', script), `cut ${direction} at ${bytes}`).toBe(printed(index + 2));
    }
    expect(link.counts.cuts).toBe(cuts.length);
  });

  test('output resumes where it stopped after an outage', async () => {
    const { link, laptop } = await remote();
    const { pass, open } = gate('outage');
    const exec = laptop.spawn('exec', '-e', `console.log("before"); ${pass}; console.log("during"); return "after"`);
    await exec.printed(/before/);
    link.refuse();
    open();
    await exec.printed(/Reconnecting to the daemon…/);
    await link.restore();
    expect(await exec.done).toMatchObject({ code: 0, stdout: 'before\nduring\nafter\n' });
  });

  test('a command that may have run is not sent again', async () => {
    const { link, laptop } = await remote();
    link.resetAfter('down', 1);
    const params = JSON.stringify({ expression: 'window.hits = (window.hits ?? 0) + 1' });
    expect(await laptop.error('cdp', 'Runtime.evaluate', params)).toMatchObject({ exit: 6, code: 'outcome_unknown' });
    expect(await laptop.json('cdp', 'Runtime.evaluate', params)).toMatchObject({ result: { value: 2 } });
  });

  test("files land on the caller's side, and URLs lead through the address that it used", async () => {
    const { link, laptop } = await remote();
    const returned = await laptop.text(
      'exec',
      '-e',
      'await page.screenshot({ path: "out/a.png" }); return page.screenshot()',
    );
    const saved = await laptop.text('screenshot', 'b.png');
    for (const path of [join(laptop.folder, 'out/a.png'), returned, saved]) {
      expect(path.startsWith(laptop.folder)).toBe(true);
      expect(readFileSync(path).toString('latin1', 1, 4)).toBe('PNG');
    }
    const url = await laptop.text('session', 'url', '--http');
    expect(url.startsWith(`${link.url}/cdp/`)).toBe(true);
    expect((await fetch(`${url}/json/version`)).ok).toBe(true);
    expect(await laptop.error('status', { env: { TABHOLD_TOKEN: 'wrong' } })).toMatchObject({ code: 'unauthorized' });
    expect(await laptop.error('status', '--daemon', site.url())).toMatchObject({
      exit: 3,
      message: expect.stringContaining('not tabhold'),
    });
  });
});

describe('in a terminal', () => {
  test('status has colours and fits, unless NO_COLOR is set or it is piped', async () => {
    const { stdout } = await inTerminal(tabhold, ['status']).done;
    expect(stdout).toContain('\x1b[32mready');
    expect(
      Math.max(
        ...stripVTControlCharacters(stdout)
          .split(/[\r\n]/)
          .map((line) => line.length),
      ),
    ).toBeLessThanOrEqual(80);
    const plain = await inTerminal(tabhold, ['status'], { env: { NO_COLOR: '1' } }).done;
    for (const text of [plain.stdout, await tabhold.text('status')]) {
      expect(text).toMatch(new RegExp(`${id} +main +ready`));
      expect(text).not.toContain('\x1b[3');
    }
  });

  test("a page's escape sequences are shown as text", async () => {
    const hostile = 'a\x1b]0;owned\x07\x9b2J\u202eb';
    await tabhold.text(
      'exec',
      '-e',
      `state.text = ${JSON.stringify(hostile)}; await page.evaluate(t => { document.title = t }, state.text)`,
    );
    const commands = [
      ['tab', 'list'],
      ['tab', 'list', '--json'],
      ['exec', '-e', 'console.log(state.text); throw new Error(state.text)'],
    ];
    for (const args of commands) {
      const { stdout } = await inTerminal(tabhold, args, { env: { NO_COLOR: '1' } }).done;
      expect(stdout).toContain('owned');
      for (const sequence of ['\x1b]', '\x07', '\x9b', '\u202e']) expect(stdout).not.toContain(sequence);
    }
    expect((await tabhold.run('exec', '-e', 'state.text')).stdout).toBe(`${hostile}\n`);
  });
});

test('a session is chosen by -s, then TABHOLD_SESSION, and is never guessed among several', async () => {
  const events = tabhold.spawn('events', '--follow', '--json');
  const other = await tabhold.json('session', 'new');
  expect(Object.keys(other).sort()).toEqual([
    'browserId',
    'cdpUrl',
    'clients',
    'engine',
    'id',
    'name',
    'port',
    'state',
    'tabs',
  ]);
  await events.printed(new RegExp(`"sessionId":"${other.id}"`));
  const unsure = await tabhold.error('snapshot');
  expect(unsure).toMatchObject({ exit: 2, code: 'usage' });
  expect(unsure.message + unsure.fix).toContain(other.id);

  const inOther = { env: { TABHOLD_SESSION: other.id } };
  expect(await tabhold.text('snapshot', '-i', '-s', 'main', inOther)).toMatch(/^- button "Buy" \[ref=\w+\]$/);
  const tab = await tabhold.text('tab', 'new', site.url('/second'), inOther);
  expect(await tabhold.json('tab', 'select', 'about:blank', inOther)).toMatchObject({
    targetId: other.tabs[0].targetId,
  });
  expect(await tabhold.json('tab', 'close', tab.slice(0, 8), inOther)).toMatchObject({ targetId: tab });
  expect(await tabhold.text('session', 'set', '--viewport', '800x600', inOther)).toMatch(/^viewport +800x600$/);
  expect(await tabhold.json('session', 'set', '--unset', 'viewport', inOther)).toMatchObject({ viewport: null });
  expect(await tabhold.text('session', 'end', other.id)).toBe(`Ended session ${other.id}.`);
  expect(await tabhold.error('session', 'show', other.id)).toMatchObject({ exit: 4, code: 'session_not_found' });
});

test.runIf(SOAK)('a wait on a slow browser says what it is for, with bytes for a large transfer', async () => {
  const link = await startLink(await startChromium());
  link.blackhole();
  const creating = tabhold.spawn('session', 'new', '--name', 'far', '--attach', link.url);
  await creating.printed(/…\n/);
  await link.restore();
  expect(await creating.done).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\w+\n$/) });

  await tabhold.text('exec', '-s', 'far', '-e', '1');
  link.shape({ bytesPerSecond: 100_000 });
  const noise = 'page.evaluate(() => Array.from({ length: 300_000 }, Math.random).join())';
  const exec = inTerminal(tabhold, ['exec', '-s', 'far', '-e', noise]);
  await exec.printed(/Waiting for run \w+ \(\d+ kB from the browser\)/);
  link.refuse();
  await exec.printed(/the browser is reconnecting, last heard/);
});
