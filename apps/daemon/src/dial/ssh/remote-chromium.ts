import { randomUUID } from 'node:crypto';
import type { SshEndpoint } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import { lastWords } from '../launch/launch.ts';
import type { LinkMemory, RouteContext, Wire } from '../route.ts';
import {
  END_SECONDS,
  joinScript,
  leaveScript,
  readOutcome,
  START_SECONDS,
  startScript,
  type Use,
} from './remote-scripts.ts';
import { loginCommand, quotable } from './ssh-failures.ts';
import { SshHost } from './ssh-host.ts';

/** The names of the browser that we started, and of one that we found running. Each is stored before the act. */
const STARTED = 'route.remote';
const JOINED = 'route.joined';
/** Where they are, for when the browser has come to be reached in another way. */
const HOST = 'route.host';
const PROFILE_FOLDER = /\/(tabhold-[\da-f-]{36})\/profile\b/;
/** Each script keeps its own time limit, and is given this much more to clean up and say so. */
const SLACK_MS = 15_000;

/** Without `browserId` it only looks, as the doctor does, and joins no browser. */
export type RemoteContext = Pick<RouteContext, 'settings' | 'memory' | 'home' | 'environment'> & { browserId?: string };

export function usesLaunched(memory: LinkMemory): boolean {
  return Boolean(memory.read(STARTED) ?? memory.read(JOINED));
}

/** For a route that is not ssh's, though the browser may once have been reached by that. */
export async function leaveFormerHost(context: RemoteContext): Promise<void> {
  const endpoint = context.memory.read<SshEndpoint>(HOST);
  if (endpoint) await new RemoteChromium(endpoint, new SshHost(endpoint, context), context).leave();
}

/** A headless Chromium that some daemon launched on an SSH host. It is known there by the random name of its folder. */
export class RemoteChromium {
  /** Shared by overlapping attempts, so that giving one up never starts a second browser. */
  #starting: Promise<void> | null = null;
  #joining: Promise<void> | null = null;

  constructor(
    private readonly endpoint: SshEndpoint,
    private readonly host: SshHost,
    private readonly context: RemoteContext,
  ) {}

  /** Resolves once it listens. */
  start(): Promise<void> {
    this.#starting ??= this.#start().finally(() => {
      this.#starting = null;
    });
    return this.#starting;
  }

  /** If another daemon launched this browser, lists us among its users. Never rejects: a redial tries again. */
  async join(wire: Wire): Promise<void> {
    if (this.context.browserId === undefined) return;
    this.#joining ??= this.#join(wire).catch(() => {
      this.#joining = null;
    });
    await this.#joining;
  }

  /** Ends it and removes its profile, if it was launched and nobody else uses it. */
  async leave(): Promise<void> {
    await Promise.allSettled([this.#starting, this.#joining]);
    const { memory } = this.context;
    for (const key of [JOINED, STARTED]) {
      const name = memory.read<string>(key);
      if (!name) continue;
      const fix = `To end it by hand, run \`pkill -f ${name}\` there.`;
      const left = `It could not be ended on ${this.endpoint.host}.`;
      const output = await this.host
        .run(leaveScript(this.#useOf(name)), END_SECONDS * 1000 + SLACK_MS)
        .catch((thrown) => {
          const { code, message } = TabholdError.from(thrown);
          throw new TabholdError(code, `${left} ${message}`, { fix });
        });
      const word = readOutcome(output)?.word;
      if (word === 'visited') {
        const message = `Another daemon still uses it on ${this.endpoint.host}.`;
        throw new TabholdError('conflict', message, { fix: 'End its sessions there.' });
      }
      // An account that runs no script cannot have joined.
      if (!word && key === STARTED) throw new TabholdError('endpoint_unreachable', `${left} No script ran.`, { fix });
      memory.write(key, null);
    }
  }

  async #join(wire: Wire): Promise<void> {
    const { arguments: flags } = await wire.call<{ arguments?: unknown }>('Browser.getBrowserCommandLine');
    const [, name] = PROFILE_FOLDER.exec(String(flags)) ?? [];
    if (!name || name === this.context.memory.read(STARTED)) return;
    this.#remember(JOINED, name);
    const outcome = readOutcome(await this.host.run(joinScript(this.#useOf(name)), SLACK_MS));
    if (outcome?.word !== 'joined') this.context.memory.write(JOINED, null);
  }

  async #start(): Promise<void> {
    const { host } = this.endpoint;
    const { memory } = this.context;
    const name = memory.read<string>(STARTED) ?? `tabhold-${randomUUID()}`;
    this.#remember(STARTED, name);
    const outcome = readOutcome(await this.host.run(startScript(this.#useOf(name)), START_SECONDS * 1000 + SLACK_MS));
    if (outcome?.word === 'listening') return;

    memory.write(STARTED, null);
    if (!outcome) {
      throw new TabholdError('unsupported', `${host} did not run a shell script, which --launch needs.`, {
        fix: `Check that \`${loginCommand(this.endpoint)} sh\` gives a shell, or start the browser there yourself.`,
      });
    }
    const { word, detail } = outcome;
    const choose = `set TABHOLD_CHROMIUM for the commands that ssh runs on ${host}`;
    if (word === 'missing') {
      const fix = `Install one there, or ${choose}.`;
      throw new TabholdError('no_chromium', `No Chromium, Chrome, Edge or Brave was found on ${host}.`, { fix });
    }
    const what = word === 'silent' ? `opened no debugging port in ${START_SECONDS}s` : 'could not start';
    throw new TabholdError('no_chromium', `The browser on ${host} ${what}${lastWords(quotable(detail))}`, {
      fix: `Check that it starts there with --headless, or ${choose}.`,
    });
  }

  #remember(key: string, name: string): void {
    this.context.memory.write(HOST, this.endpoint);
    this.context.memory.write(key, name);
  }

  #useOf(name: string): Use {
    const { home, browserId = '' } = this.context;
    return { name, port: Number(this.endpoint.target.split(':').at(-1)), instanceId: home.instanceId, browserId };
  }
}
