import { beforeAll, describe, expect, test } from 'vitest';
import { eventsFrom, openSession, type ScriptedSession } from '../executor/scripted-session.ts';
import { startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { connectMcp } from './mcp-client.ts';

const SHOP = `<button onclick="this.after('Paid')">Check out</button><button id=hidden hidden>Check in</button>
<input id=off disabled><table><tr><th>Yours<td>Now <input type=password aria-label=Password placeholder=Yours></table>
<label><input type=checkbox> Use <input type=password id=pin></label><input aria-label=Name>
<p style="position:relative"><button id=under>Under</button><span id=banner style="position:absolute;inset:0"></span></p>
${'<u></u>'.repeat(7)}<form><input name=id hidden><u></u></form>`;
const FILLED = '<input type=password value=hunter2>';
const PASSWORDS = `<h1>Pin ${FILLED}</h1><p style="pointer-events:none">${FILLED}</p>
<p><input type=password placeholder=Empty> Beside</p><input id=late value=shown><iframe srcdoc="${FILLED}"></iframe>`;
const SHOW_LATE = `document.body.insertAdjacentHTML('beforeend', '<h2>Late</h2>')`;
const MISTYPED = `await page.getByRole('button', { name: 'Chekout' }).click()`;
/** The rule, with less patience than the CLI and MCP have. */
const HASTY = { findTimeoutMs: 200 };

let tabhold: Tabhold;
let site: Site;
let link: FaultyLink;
const sessions: Record<string, ScriptedSession> = {};

const open = (session: ScriptedSession) => session.value(`await page.goto('${site.url()}')`);

beforeAll(async () => {
  [tabhold, site, link] = await Promise.all([createTabhold(), startSite(), startChromium().then(startLink)]);
  site.page('/', SHOP);
  site.page('/passwords', PASSWORDS);
  site.route('/slow', (_, response) => void setTimeout(() => response.end(), 700));
  site.route('/poll', () => {});
  await tabhold.text('daemon', 'start');
  for (const engine of ['browser', 'local']) {
    sessions[engine] = await openSession(tabhold, { attach: link.url, engine });
  }
  await Promise.all(Object.values(sessions).map(open));
});

test('the CLI and MCP both say what a mistyped locator waits for, and fail with the nearest elements', async () => {
  const mcp = await connectMcp(tabhold, [...tabhold.command, 'mcp', '-s', sessions.local.id]);
  const progress = [];
  const [command, { content }]: any = await Promise.all([
    tabhold.run('exec', '-s', sessions.browser.id, '-e', MISTYPED),
    mcp.client.callTool({ name: 'execute', arguments: { code: MISTYPED } }, undefined, {
      onprogress: ({ message }) => progress.push(message),
    }),
  ]);
  const { error } = JSON.parse(content.at(-1).text);
  expect([command.code, error.code]).toEqual([1, 'script_error']);
  for (const said of [command.stderr, error.message]) {
    expect(said).toMatch(/No element matches getByRole\(.*'Chekout' \}\) after 5s\.\s+The action did not happen\./);
  }
  expect(command.stderr.match(/Waiting for getByRole.*which is missing.*"Check out"/g)).toHaveLength(1);
  expect(progress[0]).toMatch(/^Waiting for /);
  const [, target] = /button "Check out" \[ref=(\w+)\]/.exec(error.message)!;
  expect(await mcp.text('click', { target })).toContain('Paid');
});

describe.each(SOAK ? ['browser', 'local'] : ['browser'])('with the engine %s', (engine) => {
  const session = () => sessions[engine];

  test.each([
    [`page.click('#hidden')`, 'the element is hidden.'],
    [`page.locator('#hidden').filter({ visible: true }).click()`, 'the element is hidden.'],
    [`page.click('#under')`, `the element is covered by <span id="banner"></span>.`],
    [`page.fill('#off', args.text)`, 'the element is disabled.'],
    [`page.locator('h2').evaluate(() => 1)`, "No element matches locator('h2')"],
    [`page.locator('u').click()`, "locator('u') resolved to several elements."],
  ])('%s gives up, and says what is in its way', async (code, why) => {
    const { error } = await session().run(code, { ...HASTY, args: { text: 'hunter2' } });
    expect(error.message).toContain(why);
    expect(error.message).not.toContain('hunter2');
  });

  test('a call that is meant to wait does, and takes its notice back', async () => {
    await open(session());
    const code = `await page.evaluate(() => setTimeout(() => ${SHOW_LATE}, 700));
      await Promise.all([page.click('h2', { timeout: 20000 }), page.locator('h2').waitFor()])`;
    const events = await eventsFrom(await session().request(code, HASTY));
    const notices = events.filter(({ type }) => type === 'notice').map(({ message }) => message);
    expect([notices[0], notices.at(-1)]).toEqual([expect.stringContaining("locator('h2'), which is missing"), '']);
    expect(events.at(-1).run.error).toBeNull();
  });

  test('an action waits for a request that its run has caused, but not for an earlier one', async () => {
    await open(session());
    await session().value(`page.evaluate(() => void fetch('/poll'))`);
    const load = `await page.evaluate(() => void fetch('/slow').then(() => ${SHOW_LATE}))`;
    expect(await session().value(`${load}; return page.textContent('h2')`, HASTY)).toBe('Late');
    expect((await session().run(`page.click('h3')`, HASTY)).error.message).toContain('No element matches');
  });

  test('what a run leaves going waits for as long as it takes', async () => {
    await open(session());
    await session().value(`state.late = page.textContent('h2'); await page.title()`, HASTY);
    const later = `await page.waitForTimeout(500); await page.evaluate(() => ${SHOW_LATE}); return state.late`;
    expect(await session().value(later, HASTY)).toBe('Late');
  });

  test('a run that was given a time waits it out, and its error still names what is near', async () => {
    const error = await tabhold.error('exec', '-s', session().id, '--timeout', '1s', '-e', MISTYPED);
    expect(error).toMatchObject({ exit: 5, message: expect.stringMatching(/which is missing.*"Check out"/s) });
  });

  test('why does not name the waits of a run that has failed', async () => {
    await session().run(`await Promise.all([page.waitForEvent('download'), page.click('h3')])`, HASTY);
    expect(await tabhold.text('why', '-s', session().id)).not.toContain('download');
  });

  test('a snapshot shows that a password has been typed, and not which', async () => {
    const tree = await session().value(`await page.getByLabel('Password').fill('hunter2');
      await page.fill('#pin', 'hunter2'); await page.getByLabel('Name').fill('Ada'); return snapshot()`);
    expect(tree).toMatch(/"Password".*••••.*"Name".*Ada/s);
    expect(tree).not.toContain('hunter2');
  });

  test('nor does it show a password in a name, a frame or a field that has no ref, and it hides nothing else', async () => {
    const [trees, typed] = await session().value(`await page.goto('${site.url('/passwords')}');
      const trees = [await snapshot(), await snapshot({ depth: 1 }), await snapshot({ root: 'h1' })];
      await page.evaluate(() => { late.type = 'password' });
      return [[...trees, await snapshot()], await page.inputValue('h1 input')]`);
    expect(trees.join()).not.toContain('hunter2');
    expect(trees[0]).toMatch(/Beside.*shown.*iframe.*••••/s);
    expect(trees[1]).toContain('heading "Pin ••••"');
    expect(trees[3]).not.toContain('shown');
    expect(typed).toBe('hunter2');
  });
});

test.runIf(SOAK)('an outage does not make an action give up on an element that is there', async () => {
  const { local } = sessions;
  await open(local);
  const run = await local.begin(
    `console.log('now'); await page.waitForTimeout(500); await page.click('button')`,
    HASTY,
  );
  link.blackhole();
  await new Promise((resolve) => setTimeout(resolve, 3000));
  await link.restore();
  expect((await local.wait(run)).error).toBeNull();
});
