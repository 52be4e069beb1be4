import { expect, test } from 'vitest';
import { launchAgent, systemdUnit } from './service-files.ts';

const spec = { command: ['/my node/node', '/50%/$x/"a" & <b>', 'daemon', 'run'], environment: { PATH: '/a b:/$c%' } };

test('a unit quotes what systemd would split or expand', () => {
  const lines = systemdUnit(spec).split('\n');
  expect(lines).toContain('ExecStart="/my node/node" "/50%%/$$x/\\"a\\" & <b>" "daemon" "run"');
  expect(lines).toContain('Environment="PATH=/a b:/$c%%"');
});

test("a LaunchAgent escapes its paths, and lets the daemon's children live", () => {
  expect(launchAgent(spec)).toContain('<string>/50%/$x/"a" &amp; &lt;b&gt;</string>');
  expect(launchAgent(spec)).toContain('<key>AbandonProcessGroup</key><true/>');
});
