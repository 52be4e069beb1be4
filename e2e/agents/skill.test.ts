import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { startLink } from '../support/faulty-link.ts';
import { Program } from '../support/program.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

const LOGIN = `<form action="/home" method=post><input aria-label=Name name=name>
<input aria-label=Password name=password type=password><button>Log in</button></form>`;
const REPORTS = `<select aria-label=Year onchange="rows.innerHTML = '<li>Tea in ' + value"><option>2025<option>2026</select>
<ul id=rows></ul><a href="/report.csv">Export</a> <a href="/help" target=_blank>Help</a>
<label>Attach<input type=file hidden onchange="fetch('/upload', { method: 'POST', body: files[0] })"></label>
<button onclick="confirm('Sure?') && rows.replaceChildren('Deleted')">Delete</button>`;

let tabhold: Tabhold;

beforeAll(async () => {
  tabhold = await createTabhold();
});

test("the skill's examples log in, fill a form, upload and download on a far browser, with no failed call", async () => {
  const [site, browser] = await Promise.all([startSite(), startChromium()]);
  const link = await startLink(browser, { delayMs: SOAK ? 150 : 0 });
  const posted: Record<string, Buffer> = {};
  for (const path of ['/home', '/upload']) {
    site.route(path, async (request, response) => {
      posted[path] = Buffer.concat(await request.toArray());
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'user=ada' });
      response.end('<a href="/reports">Reports</a>');
    });
  }
  site.page('/login', LOGIN);
  site.page('/reports', REPORTS);
  site.download('/report.csv', 'tea,12');
  const other = await tabhold.newSession('--attach', link.url);

  const examples = [...(await tabhold.text('skill')).matchAll(/^```sh\n(.*?)^```/gms)].map(([, code]) => code).join('');
  const script = examples
    .replace(/\bID\b/g, '$id')
    .replace('tabhold session new', (first) => `id=$(${first} --attach ${link.url})`)
    .replaceAll('https://example.com', site.url(''));
  writeFileSync(join(tabhold.folder, 'skill.sh'), script);
  const [NODE, BIN] = tabhold.command;
  const shell = new Program(['bash', '-ec', 'tabhold() { "$NODE" "$BIN" "$@"; }; . ./skill.sh'], {
    cwd: tabhold.folder,
    env: { ...tabhold.env, NODE, BIN, PASSWORD: 'hunter2' },
  });
  const { code, stdout, stderr } = await shell.done;
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/\["Tea in 2026"\]\n.*Deleted.*Selected [^\n]*\/help\n.*\n1\n.*Ended session/s);
  expect(stdout + stderr).not.toContain('hunter2');

  const read = (file: string) => readFileSync(join(tabhold.folder, file));
  expect(String(posted['/home'])).toBe('name=ada&password=hunter2');
  expect(posted['/upload']).toEqual(read('page.png'));
  expect(String(read('report.csv'))).toBe('tea,12');
  expect(JSON.parse(String(read('login.json'))).cookies).toMatchObject([{ name: 'user' }]);
  expect(await tabhold.json('session', 'list')).toMatchObject([{ id: other.id, tabs: [{ url: 'about:blank' }] }]);
}, 90_000);

test('skill install writes where agents look, and keeps a text that was edited', async () => {
  const env = { HOME: tabhold.folder, CLAUDE_CONFIG_DIR: '' };
  const [claude, others] = ['.claude', '.agents'].map((each) => join(tabhold.folder, each, 'skills/tabhold/SKILL.md'));
  expect(await tabhold.text('skill', 'install', { env })).toBe(`${claude}\n${others}`);
  writeFileSync(claude, 'edited');
  expect(await tabhold.json('skill', 'install', '.claude/skills')).toEqual([{ path: claude, backup: `${claude}.bak` }]);
  expect([claude, `${claude}.bak`].map((file) => readFileSync(file, 'utf8'))).toEqual([
    expect.stringMatching(/^---\nname: tabhold\n/),
    'edited',
  ]);
  expect(await tabhold.error('skill', 'install', claude)).toMatchObject({ exit: 2 });
  expect(await tabhold.error('skill', 'instal')).toMatchObject({ exit: 2 });
});
