import {
  awaitRun,
  cancelRun,
  detachRun,
  executeRun,
  limitsOf,
  type RunWatcher,
  runPath,
} from '@tabhold/client/runs/follow-run';
import { caller, landFiles, sendFiles } from '@tabhold/client/runs/run-files';
import type { Run, RunSummary, StartRun } from '@tabhold/protocol/api/runs';
import { EXIT_CODES } from '@tabhold/protocol/errors';
import { type Command, Option } from 'commander';
import { repeated, scriptArgument, timeout, wholeNumber } from '../option-values.ts';
import { readScript } from '../script-source.ts';
import { explainLostQuotes } from '../shell-quotes.ts';
import { hint, print, printData, printError, warn } from '../terminal/output.ts';
import { safeJson } from '../terminal/text.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';

interface ExecOptions {
  eval?: string;
  file?: string;
  arg?: Record<string, string>;
  send?: string[];
  timeout?: number;
  detach?: boolean;
  runId?: string;
}

export function addExecCommand(program: Command): void {
  command(program, 'exec', "run a Playwright script in the session's current tab", [
    `exec -e "await page.goto('https://example.com'); return page.title()"`,
    'exec -s shop -f checkout.ts --timeout 5m --run-id order-1041',
    `exec --arg item=tea --arg PASSWORD -e "page.getByLabel('Item').fill(args.item)"`,
    'run=$(tabhold exec --detach -f crawl.js)',
    "echo 'state.visits = (state.visits ?? 0) + 1' | tabhold exec --json",
  ])
    .addOption(sessionOption())
    .addOption(new Option('-e, --eval <code>', 'the script, JavaScript or TypeScript').conflicts('file'))
    .option('-f, --file <file>', 'read the script from a file (default: stdin)')
    .option('--arg <name=value>', "set args.name; with no value, from the environment's variable", scriptArgument)
    .option('--send <file>', 'a file that it reads, for a daemon elsewhere; repeatable', repeated)
    .option('--timeout <duration>', 'how long it may take, and wait for an element (default: 60s, and 5s)', timeout)
    .option('--detach', "print the run's id instead of waiting")
    .option('--run-id <key>', 'the same key never runs twice in a session')
    .addHelpText(
      'after',
      '\nA script has await, return, page, context, browser, state, args, snapshot(), batch(), handoff() and human.',
    )
    .action(action(exec));
}

export function addRunCommands(program: Command): void {
  const run = command(program, 'run', 'list, collect and cancel runs of scripts', ['run list', 'run wait r8m2x4']);
  command(run, 'list', 'list recent runs, newest first', ['run list', 'run list -s shop -n 5'])
    .alias('ls')
    .addOption(sessionOption("only this session's (default: TABHOLD_SESSION, or all)"))
    .option('-n, --limit <n>', 'how many (default: 50)', wholeNumber('--limit', 1000))
    .action(action(list));
  const each = [
    command(run, 'show <run>', 'show a run as it stands', ['run show r8m2x4 --json']).action(action(show)),
    command(run, 'wait <run>', 'wait for a run, then print and exit as exec would have', [
      'run wait r8m2x4',
      'run wait order-1041 -s shop',
    ]).action(action(wait)),
    command(run, 'cancel <run>', 'stop a run', ['run cancel r8m2x4']).action(action(cancel)),
  ];
  for (const one of each) one.addOption(sessionOption('with this, <run> may be a --run-id key'));
}

async function exec(call: Invocation<ExecOptions>): Promise<void> {
  const { api, options } = call;
  const session = call.session();
  const { arg: args, timeout: timeoutMs, runId: key } = options;
  const start = { ...(await readScript(options)), ...limitsOf(timeoutMs), caller: caller(), args, key };
  await sendFiles(api, session, options.send ?? []);
  if (options.detach) {
    const run = await detachRun(api, session, start);
    return call.show(run, () => print(run.id));
  }
  const run = await follow(call, session, start);
  explainLostQuotes(options.eval, run.error);
  await report(call, run);
}

/** Runs a script with its output shown, and cancels it at Ctrl-C. */
export function follow(call: Invocation, session: string | undefined, start: StartRun): Promise<Run> {
  const interrupt = new AbortController();
  const cancel = (): void => {
    if (interrupt.signal.aborted) process.exit(130);
    hint('Cancelling. Ctrl-C again leaves without waiting.');
    interrupt.abort();
  };
  process.on('SIGINT', cancel);
  const run = executeRun(call.api, session, start, { ...streamed(call), cancel: interrupt.signal });
  return run.finally(() => process.off('SIGINT', cancel));
}

async function wait(call: Invocation): Promise<void> {
  await report(call, await awaitRun(call.api, call.session(), call.args[0] ?? '', streamed(call)));
}

function streamed({ options }: Invocation): RunWatcher {
  return options.json ? {} : { onOutput: printData };
}

export async function report(call: Invocation, finished: Run): Promise<void> {
  const run = await landFiles(call.api, finished);
  await call.show(run, () => printOutcome(run));
  if (run.error) process.exitCode = EXIT_CODES[run.error.code];
}

/** Printed after the script's own output. */
function printOutcome(run: Run): void {
  if (run.output !== '' && !run.output.endsWith('\n') && run.hasValue) printData('\n');
  if (run.hasValue) {
    const text = typeof run.value === 'string' ? run.value : safeJson(run.value, process.stdout.isTTY ? 2 : 0);
    printData(text.endsWith('\n') ? text : `${text}\n`);
  }
  run.notes.forEach(hint);
  run.warnings.forEach(warn);
  if (run.error) printError(run.error);
}

async function list(call: Invocation<{ limit?: number }>): Promise<void> {
  const runs = await call.api.get<RunSummary[]>('/v1/runs', { session: call.session(), limit: call.options.limit });
  await call.show(runs, async () => {
    if (runs.length === 0) hint('No runs. Start one with `tabhold exec`.');
    else print(...(await import('../views/runs.ts')).runTable(runs));
  });
}

async function show(call: Invocation): Promise<void> {
  const run = await call.api.get<Run>(runPath(call.args[0] ?? ''), { session: call.session() });
  await call.show(run, async () => {
    print(...(await import('../views/runs.ts')).runTable([run]), ...(run.output || run.hasValue ? [''] : []));
    printData(run.output);
    printOutcome(run);
  });
}

async function cancel(call: Invocation): Promise<void> {
  const run = await cancelRun(call.api, call.session(), call.args[0] ?? '');
  await call.show(run, () =>
    print(
      run.status === 'cancelled' ? `Cancelled run ${run.id}.` : `Run ${run.id} had already finished: ${run.status}.`,
    ),
  );
}
