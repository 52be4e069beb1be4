import type { Api } from '@tabhold/client/api';
import { connect } from '@tabhold/client/daemon/connect';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Command, Option } from 'commander';
import { printJson } from '../terminal/output.ts';

export interface SharedOptions {
  json?: boolean;
  daemon?: string;
  session?: string;
}

/** One command as it was typed. */
export class Invocation<Options = unknown> {
  #api: Api | undefined;

  constructor(
    readonly options: Options & SharedOptions,
    readonly args: string[],
  ) {}

  /** The daemon's API. A local daemon is started by the first request that needs it. */
  get api(): Api {
    this.#api ??= connect(this.options, 'start');
    return this.#api;
  }

  /** The session that was named, if any. The daemon falls back to the only one. */
  session(named = this.options.session): string | undefined {
    // An unset shell variable must not turn into "the only session".
    if (named?.trim() === '') {
      throw new TabholdError('usage', 'The session is an empty string.', {
        fix: 'Find its id with `tabhold session list`.',
      });
    }
    return (named ?? process.env.TABHOLD_SESSION)?.trim() || undefined;
  }

  async show(json: unknown, forPeople: () => void | Promise<void>): Promise<void> {
    if (this.options.json) printJson(json);
    else await forPeople();
  }
}

/** Adds a command. Each example is what follows `tabhold`, or a whole line if it holds that word. */
export function command(parent: Command, usage: string, summary: string, examples: string[]): Command {
  const lines = examples.map((example) => `  ${/\btabhold /.test(example) ? example : `tabhold ${example}`}`);
  return parent
    .command(usage)
    .helpCommand(false)
    .description(summary)
    .addHelpText('after', ['', 'Examples:', ...lines].join('\n'));
}

/** Gives them to a command and all below it, so that they may stand anywhere on the line and come last in its help. */
export function addSharedOptions(target: Command): void {
  target
    .optionsGroup('Options:')
    .option('--json', 'print JSON, failures included')
    .option('--daemon <url>', 'a daemon elsewhere (default: TABHOLD_DAEMON)')
    .commands.forEach(addSharedOptions);
}

export function sessionOption(description = 'default: TABHOLD_SESSION, or the only session'): Option {
  return new Option('-s, --session <session>', description);
}

export function action<Options>(run: (call: Invocation<Options>) => Promise<void>): (this: Command) => Promise<void> {
  return function () {
    return run(new Invocation(this.optsWithGlobals() as Options & SharedOptions, this.args));
  };
}
