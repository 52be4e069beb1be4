import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startRig } from '../keeper/rig.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';

const SHOP = `<h1>Shop</h1><label>Name <input></label>
  <button onclick="document.querySelector('h1').textContent = 'Thanks, ' + document.querySelector('input').value">Buy</button>`;

test.runIf(SOAK)(
  'an unchanged @playwright/test suite runs with two workers, traces and videos',
  async () => {
    const rig = await startRig();
    const session = await rig.session();
    const cwd = repoPath('e2e/engine/suite');
    rig.site.page('/shop', SHOP);
    const env = {
      PW_TEST_CONNECT_WS_ENDPOINT: await rig.tabhold.text('session', 'url', '--playwright', { cwd }),
      SITE: rig.site.url(),
      RESULTS: scratchFolder(),
      TMPDIR: scratchFolder(),
    };

    const runner = [process.execPath, repoPath('node_modules/@playwright/test/cli.js'), 'test', '--reporter=json'];
    const report = JSON.parse((await new Program(runner, { cwd, env }).done).stdout);

    const results = report.suites[0].specs.map(({ tests }) => tests[0].results[0]);
    expect(results.map(({ status, errors }) => [status, errors])).toEqual([
      ['passed', []],
      ['passed', []],
    ]);
    for (const { attachments } of results) {
      const pathOf = (wanted: string) => attachments.find(({ name }) => name === wanted).path;
      expect(readFileSync(pathOf('trace'), 'latin1')).toMatch(/resources\/\w+\.html/);
      const probe = '-v error -show_entries stream=width,height -of csv=p=0'.split(' ');
      expect(execFileSync('ffprobe', [...probe, pathOf('video')], { encoding: 'utf8' }).trim()).toBe('400,300');
    }
    expect(await rig.tabhold.events('bridge.opened', { sessionId: session.id, role: 'client' })).toHaveLength(2);
  },
  90_000,
);
