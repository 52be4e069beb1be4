// scripts/check-windows runs this with Windows' Node, in a project that has installed the tarball. Its argument is the
// profile folder of a running Chromium. The tests share one daemon, and the last one closes that browser.

import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { chromium } from 'playwright-core';
import { connect } from 'tabhold';

const portFile = join(process.argv[2], 'DevToolsActivePort');
const endpoint = `127.0.0.1:${Number.parseInt(fs.readFileSync(portFile, 'utf8'), 10)}`;
const program = resolve('node_modules/tabhold/bin/tabhold.js');
const home = join(process.env.LOCALAPPDATA, 'tabhold');
const bytes = randomBytes(100_000);
/** libuv's flag to open a file that nobody else may open. */
const EXCLUSIVE = 0x1000_0000;

const server = createServer(({ url, headers }, response) => {
  if (url === '/file') return response.writeHead(200, { 'content-disposition': 'attachment' }).end(bytes);
  if (url === '/login') response.setHeader('set-cookie', 'user=ada');
  response.setHeader('content-type', 'text/html');
  if (url === '/form')
    return response.end('<input id=word><button onclick="this.innerText = word.value">Say it</button>');
  response.end(`<title>${headers.cookie ?? 'Shop'}</title><input type=file><a href=/file>Export</a>`);
});
let site;

/** Runs a line in cmd. */
function cmd(line, options = {}) {
  return new Promise((done) => {
    exec(line, { timeout: 90_000, ...options }, (error, stdout, stderr) => done({ error, stdout, stderr })).stdin.end();
  });
}

/** Runs a command that must succeed, and returns what it printed. */
async function tabhold(words, options) {
  const { error, stdout, stderr } = await cmd(`tabhold ${words}`, options);
  assert.ok(!error, `tabhold ${words} failed:\n${stdout}${stderr}`);
  return stdout.trim();
}

async function refusal(words) {
  const { error, stderr } = await cmd(`tabhold ${words}`);
  assert.ok(error, `tabhold ${words} succeeded`);
  return stderr;
}

async function until(what, isDone) {
  for (const deadline = Date.now() + 30_000; !(await isDone()); await sleep(50)) {
    assert.ok(Date.now() < deadline, `Gave up waiting for ${what}.`);
  }
}

function newFolder(name) {
  return fs.mkdtempSync(resolve(name));
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

before(async () => {
  assert.equal(process.platform, 'win32');
  await once(server.listen(0, '127.0.0.1'), 'listening');
  site = `http://127.0.0.1:${server.address().port}`;
  // npm's own shim relies on a quirk of cmd's `goto` that Wine lacks.
  fs.writeFileSync('tabhold.cmd', `@node "${program}" %*\r\n`);
  process.env.PATH += `;${resolve('.')}`;
  process.env.TABHOLD_PORT = '0';
  // An MCP client that starts the daemon leaves it out too.
  delete process.env['PROGRAMFILES(X86)'];
  await tabhold(`session new --name shop --attach ${endpoint}`);
  process.env.TABHOLD_SESSION = 'shop';
});

after(async () => {
  server.close().closeAllConnections();
  await tabhold('daemon stop --end-sessions');
});

test("the README's exec works in cmd", async () => {
  const [, words] = /^tabhold (exec -e .*)$/m.exec(fs.readFileSync('node_modules/tabhold/README.md', 'utf8'));
  assert.equal(await tabhold(words.replace('https://example.com', site)), 'Shop');
});

test('a script in the quotes of sh is refused with that cause', async () => {
  for (const code of [`'await page.goto("${site}"); return page.title()'`, "'page.title()'"]) {
    assert.match(await refusal(`exec -e ${code}`), /cmd does not take single quotes/);
  }
  // As Windows PowerShell passes it on.
  assert.match(await refusal(`exec -e "await page.goto(${site})"`), /PowerShell drops double quotes/);
});

test('the advice on JSON works in cmd', async () => {
  const [, json] = /In cmd, write them like (\S+)\./.exec(await refusal(`cdp Page.navigate '{"url":"${site}"}'`));
  assert.match(await tabhold(`cdp Page.navigate ${json.replace('https://example.com', site)}`), /frameId/);
});

test('open, fill and click act on a page', async () => {
  assert.match(await tabhold(`open ${site}/form`), /textbox/);
  await tabhold('fill "#word" "café au lait"');
  assert.match(await tabhold(`click "role=button[name='Say it']"`), /button "café au lait"/);
});

test('status and doctor report a keeper link, the state folder and Edge', async () => {
  assert.equal(JSON.parse(await tabhold('status --json')).browsers[0].link.mode, 'keeper');
  const report = await tabhold('doctor');
  for (const expected of [home, 'msedge.exe']) assert.ok(report.includes(expected), report);
});

test("a TypeScript file in UTF-16 runs in its caller's folder, which can then be removed", async () => {
  const cwd = newFolder('café ');
  fs.writeFileSync(join(cwd, 'tax.cjs'), 'module.exports = 2');
  const script = "\ufeffconst tax: number = require('./tax.cjs');\r\nreturn 'é' + tax;\r\n";
  fs.writeFileSync(join(cwd, 'script.ts'), script, 'utf16le');
  assert.equal(await tabhold('exec -f script.ts', { cwd }), 'é2');
  fs.rmSync(cwd, { recursive: true });
});

for (const engine of ['browser', 'local']) {
  test(`an upload, a download, a screenshot and a trace arrive whole, with --engine ${engine}`, async () => {
    const cwd = newFolder('files ');
    fs.writeFileSync(join(cwd, 'up.txt'), 'sent from Windows');
    const script = `await context.tracing.start({ snapshots: true });
      await page.goto('${site}');
      await page.setInputFiles('input', 'up.txt');
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('text=Export')]);
      await download.saveAs('down.bin');
      await page.screenshot({ path: 'shot.png' });
      await context.tracing.stop({ path: 'trace.zip' });
      return page.evaluate(() => document.querySelector('input').files[0].text());`;
    fs.writeFileSync(join(cwd, 'script.js'), script);
    const id = await tabhold(`session new --attach ${endpoint} --isolated --engine ${engine}`);
    assert.equal(await tabhold(`exec -s ${id} -f script.js`, { cwd }), 'sent from Windows');
    await tabhold(`session end ${id}`);
    assert.ok(fs.readFileSync(join(cwd, 'down.bin')).equals(bytes));
    assert.match(fs.readFileSync(join(cwd, 'shot.png'), 'latin1'), /^.PNG/);
    assert.match(fs.readFileSync(join(cwd, 'trace.zip'), 'latin1'), /^PK.*trace\.trace/s);
  });
}

test('a saved login signs a new session in', async () => {
  const first = await tabhold(`session new --attach ${endpoint} --isolated`);
  await tabhold(`exec -s ${first} -e "await page.goto('${site}/login'); await page.goto('${site}')"`);
  await tabhold(`session save ${first} "my login.json"`);
  const second = await tabhold(`session new --attach ${endpoint} --state "my login.json"`);
  assert.equal(await tabhold(`exec -s ${second} -e "await page.goto('${site}'); return page.title()"`), 'user=ada');
});

test('a tab and state outlive a restart and a kill of the daemon', async () => {
  await tabhold(`exec -e "state.kept = 7; await page.goto('${site}/kept')"`);
  const look = () => tabhold(`exec -e "return state.kept + ' ' + page.url()"`);
  await tabhold('daemon restart');
  assert.equal(await look(), `7 ${site}/kept`);
  process.kill(JSON.parse(await tabhold('status --json')).daemon.pid);
  assert.equal(await look(), `7 ${site}/kept`);
});

test("the skill is installed in the user's folder", async () => {
  const USERPROFILE = newFolder('user ');
  await tabhold('skill install', { env: { ...process.env, USERPROFILE } });
  assert.match(fs.readFileSync(join(USERPROFILE, '.claude/skills/tabhold/SKILL.md'), 'utf8'), /tabhold open/);
});

test('an MCP client runs a script, with the few variables that it passes on', async (t) => {
  const client = new Client({ name: 'checks', version: '1' });
  // Under Wine, Node aborts if its console has no title.
  const args = ['--title=mcp', program, 'mcp', '--attach', endpoint];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  t.after(() => client.close());
  const code = `await page.goto("${site}"); return page.title()`;
  const { content, isError } = await client.callTool({ name: 'execute', arguments: { code } });
  assert.ok(!isError, content[0].text);
  assert.match(content[0].text, /Shop/);
});

test('the library makes a session, which stock Playwright drives by both URLs', async () => {
  const session = await (await connect()).sessions.create({ attach: endpoint });
  const run = await session.exec('await page.goto(args.site); return page.title()', { args: { site } });
  assert.equal(run.value, 'Shop');
  for (const open of [() => chromium.connect(session.playwrightUrl), () => chromium.connectOverCDP(session.cdpUrl)]) {
    const browser = await open();
    assert.equal(await browser.contexts()[0].pages()[0].title(), 'Shop');
    await browser.close();
  }
  await session.end();
});

test("a suite of Playwright's runner reaches its own server, and keeps its trace", async () => {
  const cwd = newFolder('suite ');
  const config = { outputDir: 'test-results', use: { baseURL: site, trace: 'on' } };
  fs.writeFileSync(join(cwd, 'playwright.config.mjs'), `export default ${JSON.stringify(config)}`);
  const spec = `import { expect, test } from 'tabhold/playwright-test';
    test('the shop', async ({ page }) => {
      await page.goto('/');
      await expect(page).toHaveTitle('Shop');
    });`;
  fs.writeFileSync(join(cwd, 'shop.spec.mjs'), spec);
  const env = { ...process.env, TABHOLD_ATTACH: endpoint };
  const runner = resolve('node_modules/@playwright/test/cli.js');
  const { error, stdout, stderr } = await cmd(`node --title=suite "${runner}" test`, { cwd, env });
  assert.ok(!error, stdout + stderr);
  assert.match(fs.readFileSync(join(cwd, 'test-results/shop-the-shop/trace.zip'), 'latin1'), /^PK.*\.network/s);
});

test("an attach command's output is attached to, and its release command runs", async () => {
  const id = await tabhold(`session new --attach-command "echo http://${endpoint}" --release-command "mkdir released"`);
  await tabhold(`session end ${id}`);
  await until('the release', () => fs.existsSync('released'));
});

test("a profile whose lockfile is open is refused, and keeps its browser's port file", async (t) => {
  const profile = newFolder('profile ');
  fs.copyFileSync(portFile, join(profile, 'DevToolsActivePort'));
  const lock = fs.openSync(join(profile, 'lockfile'), fs.constants.O_CREAT | fs.constants.O_WRONLY | EXCLUSIVE);
  t.after(() => fs.closeSync(lock));
  assert.match(await refusal(`session new --profile "${profile}"`), /Another browser is using the profile/);
  assert.ok(fs.existsSync(join(profile, 'DevToolsActivePort')));
});

test("Edge's stand-in is launched, and is ended with its session, though Wine has no PowerShell", async () => {
  const profiles = join(home, 'profiles');
  const log = () => fs.readFileSync(join(home, 'logs/daemon.log'), 'utf8');
  const made = tabhold('session new');
  await Promise.race([made, until('the launch', () => log().includes('browserPid'))]);
  const pid = Number(/"browserPid":(\d+)/.exec(log())[1]);
  fs.copyFileSync(portFile, join(profiles, fs.readdirSync(profiles)[0], 'DevToolsActivePort'));
  const id = await made;
  assert.equal(await tabhold(`exec -s ${id} -e "page.url()"`), 'about:blank');
  assert.ok(isAlive(pid));
  await tabhold(`session end ${id}`);
  await until('its end', () => !isAlive(pid) && fs.readdirSync(profiles).length === 0);
});
