import { execFileSync } from 'node:child_process';
import { cpus, loadavg, totalmem } from 'node:os';
import { chromiumPath } from '../support/chromium.ts';
import { cleanUp } from '../support/cleanup.ts';
import { options } from './options.ts';
import type { Figure, Row } from './row.ts';
import { ROWS } from './rows.ts';

const USAGE = `Usage: scripts/bench [row…] [--quick] [--rtt <ms>] [--only <text>] [--profile] [--peers <folder>]

${ROWS.map(({ name, about }) => `  ${name.padEnd(19)}${about}`).join('\n')}

  --quick       a fifth of the repetitions
  --rtt         the slow link's round trip where round trips are counted, in place of 300 ms
  --only        of the works whose round trips are counted, only those with this text in their name
  --profile     also prints where each daemon and browser spent its time, which slows them
  --peers       a folder in which playwriter, @playwright/cli or agent-browser was installed; PATH is searched too

Prints a Markdown table, and exits with 1 if a target is missed.`;

function describeMachine(): string {
  const chromium = execFileSync(chromiumPath(), ['--version'], { encoding: 'utf8', stdio: 'pipe' }).match(
    /^\D*[\d.]+/,
  )[0];
  const hardware = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}, ${process.platform}, load ${loadavg()[0].toFixed(1)}; Node ${process.versions.node}, ${chromium}`;
}

function print(row: Row, { work, measured, baseline, score, unit, atMost }: Figure): void {
  const isMissed = atMost !== undefined && !(score <= atMost);
  if (isMissed) process.exitCode = 1;
  const target =
    atMost === undefined ? '' : `≤ ${Number(atMost.toPrecision(3))}${unit}${isMissed ? ', **missed**' : ''}`;
  console.log(
    `| ${[row.name, work, measured, baseline, `${Number(score.toPrecision(3))}${unit}`, target].join(' | ')} |`,
  );
}

const unknown = options.rows.find((name) => !ROWS.some((row) => row.name === name));
if (options.help || unknown) {
  console.error(unknown ? `There is no row called ${unknown}.\n\n${USAGE}` : USAGE);
  process.exit(unknown ? 2 : 0);
}

console.log(`${describeMachine()}\n\n| row | work | measured | baseline | result | target |\n|${' --- |'.repeat(6)}`);
for (const row of ROWS.filter(({ name }) => options.rows.length === 0 || options.rows.includes(name))) {
  try {
    for (const figure of await row.measure()) print(row, figure);
  } catch (error) {
    console.error(`The row ${row.name} failed:`, error);
    process.exitCode = 1;
  } finally {
    await cleanUp();
  }
}
process.exit();
