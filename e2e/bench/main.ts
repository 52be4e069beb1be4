import { execFileSync } from 'node:child_process';
import { cpus, loadavg, totalmem } from 'node:os';
import { chromiumPath } from '../support/chromium.ts';
import { cleanUp } from '../support/cleanup.ts';
import { options } from './options.ts';
import type { Figure, Row } from './row.ts';
import { checkpoint } from './rows/checkpoint.ts';
import { exec, remote } from './rows/commands.ts';
import { engine, engineMemory, engineNear, fiveSteps, payloads } from './rows/engine.ts';
import { firstClick } from './rows/first-click.ts';
import { hugeReply } from './rows/huge-reply.ts';
import { human, typing } from './rows/input.ts';
import { evaluate, largeReply } from './rows/loopback.ts';
import { memory } from './rows/memory.ts';
import { foreignTabs, sessions } from './rows/scale.ts';
import { fairness, resume, snapshot } from './rows/slow-link.ts';
import { timeline, timelineBytes, timelineFlood } from './rows/timeline.ts';

const ROWS = [
  evaluate,
  largeReply,
  hugeReply,
  exec,
  engineNear,
  firstClick,
  fiveSteps,
  checkpoint,
  engine,
  payloads,
  typing,
  human,
  remote,
  snapshot,
  fairness,
  resume,
  timeline,
  timelineBytes,
  timelineFlood,
  foreignTabs,
  sessions,
  memory,
  engineMemory,
];

const USAGE = `Usage: scripts/bench [row…] [--quick] [--profile] [--peers <folder>]

${ROWS.map(({ name, about }) => `  ${name.padEnd(15)}${about}`).join('\n')}

  --quick       a fifth of the repetitions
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
