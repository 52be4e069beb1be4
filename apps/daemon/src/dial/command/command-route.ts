import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AttachedSource, CommandSource } from '../../store/source.ts';
import { checkHeaders } from '../attach/addresses.ts';
import { DialError } from '../attach/dial-error.ts';
import { Ended } from '../attach/failures.ts';
import type { DialAttempt, LinkMemory, Route, RouteContext, Traffic, Wire } from '../route.ts';
import { leaveFormerHost } from '../ssh/remote-chromium.ts';
import { NO_TRAFFIC, trafficAfter } from '../traffic.ts';
import { CommandError } from './command-error.ts';
import { isNothing, type Printed, readPrinted } from './printed.ts';
import { type CommandOutcome, type CommandPlan, resumeCommand, runCommand } from './run-command.ts';

const MADE = 'route.made';
const LIMITS_MS = { attach: 120_000, refresh: 30_000, release: 30_000 };
/** These differ between two calls from one shell. */
const PASSING_VARIABLE = /^(_|OLDPWD|PWD|SHLVL|TABHOLD_.*)$/;

/** Stored as soon as the attach command has ended, which until then has its output in a file. */
interface Made {
  stdout: string;
  /** The latest way to it. Null if the output named none. */
  printed: Printed | null;
  reached: boolean;
  released: boolean;
  /** Whether a release command that failed had read `stdout`. */
  releaseReads?: boolean;
}

/** Where a browser's commands have their files. */
export function commandsFolder({ home, browserId }: Pick<RouteContext, 'home' | 'browserId'>): string {
  return join(home.dir, 'commands', browserId);
}

/** For two browsers of the same commands. A release such as `docker rm -f chrome` ends whichever is there now. */
export function releaseMayHit(own: LinkMemory, other: LinkMemory): boolean {
  const [ours, theirs] = [own.read<Made>(MADE), other.read<Made>(MADE)];
  return !ours?.releaseReads || !theirs || ours.stdout === theirs.stdout;
}

/** Equal for commands that would make the same kind of browser, on the same account. */
export function commandIdentity({ commands, headers }: CommandSource): unknown {
  const { attach, refresh, release, cwd, env = {} } = commands;
  const variables = Object.entries(env).filter(([name]) => !PASSING_VARIABLE.test(name));
  return ['command', attach, refresh, release, cwd, variables.sort(), checkHeaders(headers)];
}

/** The way to a browser that the user's command makes. It is made once, and then dialled like any attached one. */
export class CommandRoute implements Route {
  readonly prefersKeeper = true;
  #route: Route | null = null;
  /** What the routes from before a refresh carried. */
  #earlier = NO_TRAFFIC;
  #refreshedInOutage = false;
  /** Each is shared by overlapping attempts, so that giving one up never runs a command twice. */
  #making: Promise<void> | null = null;
  #refreshing: Promise<void> | null = null;

  constructor(
    private readonly source: CommandSource,
    private readonly context: RouteContext,
    private readonly routeTo: (source: AttachedSource) => Route,
  ) {}

  async identify(): Promise<null> {
    return null;
  }

  async dial(attempt: DialAttempt): Promise<Wire> {
    attempt.signal.throwIfAborted();
    if (!this.#made()?.printed) {
      this.#making ??= this.#make();
      await this.#waitFor('--attach-command', this.#making, attempt);
    }
    try {
      return await this.#dialPrinted(attempt);
    } catch (error) {
      if (!(error instanceof DialError)) throw error;
      if (!this.#made()?.reached) throw asStarting(error);
      if (!this.#mayRefresh(error)) throw error;
    }
    this.#refreshing ??= this.#refresh().finally(() => {
      this.#refreshing = null;
    });
    await this.#waitFor('--refresh-command', this.#refreshing, attempt);
    return this.#dialPrinted(attempt);
  }

  traffic(): Traffic {
    return trafficAfter(this.#earlier, this.#route?.traffic() ?? NO_TRAFFIC);
  }

  async release(): Promise<void> {
    await this.#making?.catch(() => {});
    if (!this.#made()) {
      const outcome = await resumeCommand(this.#plan('attach'));
      if (outcome) this.#keep(outcome);
    }
    const made = this.#made();
    if (!made || made.released) return;
    if (this.source.commands.release === undefined) {
      await leaveFormerHost(this.context);
    } else if ((await resumeCommand(this.#plan('release')))?.error !== null) {
      // Only if no earlier run has succeeded, as a provider may refuse to release a browser twice.
      const { error, readInput } = await runCommand(this.#plan('release', made.stdout));
      if (readInput) this.#update({ releaseReads: true });
      if (error) throw error;
    }
    this.#update({ released: true });
  }

  /** Some providers answer a stale URL with 400 or 404. So may a proxy while the browser is away, and for long. */
  #mayRefresh(error: DialError): boolean {
    if (this.source.commands.refresh === undefined || error instanceof Ended) return false;
    return error.code === 'endpoint_forbidden' || (error.code === 'not_cdp' && !this.#refreshedInOutage);
  }

  async #waitFor(name: string, command: Promise<void>, { signal, waiting }: DialAttempt): Promise<void> {
    waiting(name);
    await command;
    signal.throwIfAborted();
    waiting('the browser to answer');
  }

  async #dialPrinted(attempt: DialAttempt): Promise<Wire> {
    const { endpoint, headers } = (this.#made() as Made).printed as Printed;
    const { link, headers: own } = this.source;
    this.#route ??= this.routeTo({ kind: 'attached', endpoint, headers: { ...own, ...headers }, link });
    const wire = await this.#route.dial(attempt);
    this.#update({ reached: true });
    this.#refreshedInOutage = false;
    return wire;
  }

  async #make(): Promise<void> {
    const outcome = await runCommand(this.#plan('attach'));
    this.#keep(outcome);
    if (outcome.error) throw outcome.error;
    this.#update({ printed: readPrinted('--attach-command', outcome) });
  }

  /** Output that we cannot use may still name a browser that its release command can. That of a failure must be sound. */
  #keep(outcome: CommandOutcome): void {
    if (outcome.error ? !namesEndpoint(outcome) : isNothing(outcome.stdout)) return;
    this.#update({ stdout: outcome.stdout, printed: null, reached: false, released: false });
  }

  async #refresh(): Promise<void> {
    const { stdout, printed } = this.#made() as Made;
    try {
      const outcome = await runCommand(this.#plan('refresh', stdout));
      if (outcome.error) throw outcome.error;
      this.#update({ printed: readPrinted('--refresh-command', outcome, printed as Printed) });
    } catch (error) {
      // It needs the network that has just failed, so it gets another try.
      if (!(error instanceof CommandError)) throw error;
      throw error.causing(new DialError('upgrade', 'endpoint_unreachable', error.message, { fix: error.fix ?? '' }));
    }
    this.#refreshedInOutage = true;
    this.#earlier = this.traffic();
    this.#route = null;
  }

  #plan(which: keyof typeof LIMITS_MS, stdin = ''): CommandPlan {
    const { [which]: command = '', cwd, env } = this.source.commands;
    return {
      name: `--${which}-command`,
      folder: join(commandsFolder(this.context), which),
      limitMs: LIMITS_MS[which],
      command,
      stdin,
      // A browser must be released even if the folder that it was made from has gone.
      cwd: cwd !== undefined && existsSync(cwd) ? cwd : this.context.home.dir,
      env: this.context.environment(env),
    };
  }

  #made(): Made | undefined {
    return this.context.memory.read<Made>(MADE);
  }

  #update(change: Partial<Made>): void {
    this.context.memory.write(MADE, { ...this.#made(), ...change });
  }
}

function namesEndpoint(outcome: CommandOutcome): boolean {
  try {
    return Boolean(readPrinted('', outcome));
  } catch {
    return false;
  }
}

/** A command such as `docker run -d` returns before its browser listens. */
function asStarting(error: DialError): DialError {
  if (error.code !== 'endpoint_unreachable' || !error.retryable) return error;
  return new DialError(error.step, 'endpoint_not_ready', error.message, { fix: error.fix ?? '' });
}
