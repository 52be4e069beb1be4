import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startSshd } from '../ssh/sshd.ts';
import { freePort } from '../support/ports.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { createTabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

/** What the guide shows that differs from run to run: times, durations, ids of a session and a tab, and cut-off text. */
const VARYING = /\d\d:\d\d:\d\d|\b\d+m?s\b|k3f9|7C1E0A|…/;

const patternOf = (line) => {
  const literal = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replace(/ +/g, ' +');
  return new RegExp(`^ *${line.trim().split(VARYING).map(literal).join('.+')}$`, 'm');
};

/** The guide's `console` blocks, as commands with the lines shown under them. A block can start with lines alone. */
const stepsOf = (text) =>
  [...text.matchAll(/^```console\n(.*?)^```/gms)]
    .flatMap(([, block]) => block.split(/^(?=\$ )/m))
    .map((step) => step.trimEnd().split('\n'))
    .map((lines) => ({ command: lines[0].startsWith('$ ') && lines.shift().slice(2), shown: lines.map(patternOf) }));

test('the guide’s commands print what it shows', async () => {
  const [sshd, shopPort, browserPort] = await Promise.all([startSshd(), freePort(), freePort()]);
  const tabhold = await createTabhold({}, sshd.env);
  const guide = readFileSync(repoPath('docs/guide.md'), 'utf8')
    .replaceAll('3000', String(shopPort))
    .replaceAll('ssh://gpu-box', `ssh://box/${browserPort}`);

  const start = (command) =>
    new Program(['sh', '-c', `exec 2>&1; tabhold() { '${tabhold.command.join("' '")}' "$@"; }; ${command}`], {
      cwd: tabhold.folder,
      env: tabhold.env,
    });
  const finish = async (program, shown) => {
    const { code, stdout } = await program.done;
    for (const line of shown) expect(stdout).toMatch(line);
    expect(code, stdout).toBe(0);
  };
  const loseTheNetwork = async ([click, why, afterwards]) => {
    sshd.link.blackhole();
    const clicking = start(click.command);
    for (const line of click.shown) await clicking.printed(line);
    await finish(start(why.command), why.shown);
    await sshd.link.restore();
    await finish(clicking, afterwards.shown);
  };

  const [, startShop] = /^```sh\n(.*)/m.exec(guide);
  await new Program(startShop.split(' '), { cwd: repoPath('.'), env: { PORT: String(shopPort) } }).printed(/is open/);

  const [before, outage, after] = guide.split(/^## (?:Lose the network|Find the cause of a failure)$/m).map(stepsOf);
  for (const { command, shown } of before) await finish(start(command), shown);
  await loseTheNetwork(outage);
  for (const { command, shown } of after) await finish(start(command), shown);
  await until('the far browser to end', () => sshd.browsers().length === 0);
}, 90_000);
