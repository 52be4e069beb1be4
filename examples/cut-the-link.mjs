// Two copies of one Playwright script click a button twenty times in the same Chromium: one connected straight to it,
// one through tabhold. The network between them and the browser is cut three times, and once it just goes
// silent, as after a change of Wi-Fi.
//
//   node examples/cut-the-link.mjs

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';

const CLICKS = 20;
const FAULTS = { 5: 'is cut', 9: 'is cut', 13: 'goes silent', 17: 'is cut' };

// A state folder of its own keeps the demo away from your sessions.
const folder = await mkdtemp(join(tmpdir(), 'tabhold-demo-'));
const env = { ...process.env, TABHOLD_HOME: join(folder, 'home'), TABHOLD_PORT: '0', TABHOLD_DAEMON: undefined };

async function run(program, ...args) {
  const { stdout } = await promisify(execFile)(fileURLToPath(new URL(program, import.meta.url)), args, { env });
  return stdout.trim();
}
const tabhold = (...args) => run('../bin/tabhold.js', ...args);

/** Stands in for a Chromium on another machine. */
async function startBrowser() {
  const profile = join(folder, 'profile');
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: await run('../scripts/find-chromium'),
    args: ['--remote-debugging-port=0', '--disable-quic'],
  });
  const [port] = (await readFile(join(profile, 'DevToolsActivePort'), 'utf8')).split('\n');
  return { port: Number(port), close: () => context.close() };
}

/** Stands in for the network: a relay that can end or forget every connection, just after it has passed a request on. */
async function startNetwork(port) {
  const sockets = new Set();
  let planned = null;
  const strike = () => {
    // A forgotten connection stays open, and nothing crosses it any more.
    if (planned === 'goes silent') for (const socket of sockets) socket.unpipe();
    if (planned === 'is cut') for (const socket of sockets) socket.destroy();
    planned = null;
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
    near.on('data', () => planned && setImmediate(strike));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    plan: (fault) => {
      planned = fault;
    },
    close: () => server.close(),
  };
}

/** The script under test. It knows nothing of tabhold, or of cuts. */
async function startClicker(url) {
  const browser = await chromium.connectOverCDP(url);
  const page = await browser.newPage();
  await page.setContent('<button onclick="this.textContent++">0</button>');
  return {
    async click() {
      await page.click('button');
      return `clicked ${await page.textContent('button')}`;
    },
    close: () => browser.close(),
  };
}

const row = (left, right, note = '') => console.log(`${left.padEnd(24)}${right.padEnd(24)}${note}`.trimEnd());

const browser = await startBrowser();
const network = await startNetwork(browser.port);
try {
  const session = await tabhold('session', 'new', `--attach=${network.url}`);
  const clickers = [await startClicker(network.url), await startClicker(await tabhold('session', 'url', session))];

  row('straight to Chromium', 'through tabhold');
  for (let click = 1; click <= CLICKS; click++) {
    const fault = FAULTS[click];
    if (fault) network.plan(fault);
    const began = performance.now();
    const [straight, held] = await Promise.all(
      clickers.map((clicker) => clicker.click().catch(() => 'connection lost')),
    );
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    row(straight, held, fault ? `<- the link ${fault}, and this click takes ${seconds} s` : '');
  }
  await Promise.all(clickers.map((clicker) => clicker.close()));
} finally {
  await tabhold('daemon', 'stop', '--end-sessions');
  network.close();
  await browser.close();
  await rm(folder, { recursive: true, force: true });
}
