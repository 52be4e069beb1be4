import { limitsOf } from '@tabhold/client/runs/follow-run';
import { createSession } from '@tabhold/client/sessions';
import type { StartRun } from '@tabhold/protocol/api/runs';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Command } from 'commander';
import { timeout } from '../option-values.ts';
import { hint, warn } from '../terminal/output.ts';
import { scriptOf, VERBS, type Verb, withoutScript } from '../verbs.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';
import { follow, report } from './exec.ts';

interface VerbOptions {
  timeout?: number;
  env?: string;
}

/** Two commands that both find no session end up in the same one. */
const FIRST_SESSION = { name: 'default', reuse: true };

export function addVerbCommands(program: Command): void {
  for (const verb of VERBS) {
    const added = command(program, verb.name, verb.summary, verb.examples).addOption(sessionOption());
    for (const [input, what] of Object.entries(verb.inputs)) {
      added.argument(input === 'text' ? '[text]' : `<${input}>`, what);
    }
    if ('text' in verb.inputs) added.option('--env <name>', 'take the text from this variable, as suits a secret');
    added
      .option('--timeout <duration>', 'how long it may take, and wait for its element (default: 60s, and 5s)', timeout)
      .action(action<VerbOptions>((call) => perform(verb, call)));
  }
}

async function perform(verb: Verb, call: Invocation<VerbOptions>): Promise<void> {
  const inputs = Object.keys(verb.inputs).map((input, at) => [
    input,
    input === 'text' ? textOf(call.args[at], call.options.env) : call.args[at],
  ]);
  const start: StartRun = { ...scriptOf(verb, Object.fromEntries(inputs)), ...limitsOf(call.options.timeout) };
  const session = call.session();
  const run = await follow(call, session, start).catch(async (thrown) => {
    const hasNone = session === undefined && thrown instanceof TabholdError && thrown.code === 'session_not_found';
    if (!hasNone || verb.name !== 'open') throw thrown;
    const { id, name, notices } = await createSession(call.api, FIRST_SESSION);
    hint(`Made the session "${name}" in a headless Chromium. End it with \`tabhold session end ${name}\`.`);
    notices.forEach(warn);
    return follow(call, id, start);
  });
  await report(call, withoutScript(verb, run));
}

function textOf(typed: string | undefined, variable: string | undefined): string {
  if ((typed === undefined) === (variable === undefined)) {
    throw new TabholdError('usage', '`tabhold fill` takes either a text or --env <name>. Nothing was typed.', {
      fix: 'To empty the field, give "".',
    });
  }
  const text = variable === undefined ? typed : process.env[variable];
  if (text !== undefined) return text;
  // What was given may be the secret itself, by mistake.
  throw new TabholdError('usage', '--env takes the name of an environment variable that is set. Nothing was typed.');
}
