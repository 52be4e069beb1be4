import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defer, scratchFolder } from './cleanup.ts';
import { freePort } from './ports.ts';
import { type Environment, isAlive, type Outcome, Program, type ProgramOptions } from './program.ts';
import { repoPath } from './repo.ts';
import { processesUsing } from './sweep.js';
import { until } from './until.ts';

/** By their names in the manual, such as `{ deadAfter: '1s' }`. `undefined` leaves the default. */
export type Settings = Record<string, string | number | boolean | undefined>;

/** Arguments, then optionally options. */
type Invocation = (string | number | ProgramOptions)[];

const instances = new Set<Tabhold>();

/** A tabhold with a state folder and a port of its own. Its daemon starts on first use, as for a user. */
export async function createTabhold(settings: Settings = {}, env: Environment = {}): Promise<Tabhold> {
  const tabhold = new Tabhold(await freePort(), settings, env);
  instances.add(tabhold);
  defer(() => instances.delete(tabhold));
  return tabhold;
}

export function recentDaemonLogs(): string {
  const tail = (log: string) => log.trimEnd().split('\n').slice(-12);
  return [...instances]
    .flatMap((tabhold) => [`--- the last lines of the daemon's log (port ${tabhold.port})`, ...tail(tabhold.log())])
    .map((line) => `${line.slice(0, 500)}\n`)
    .join('');
}

export class Tabhold {
  /** The commands' working folder and `TMPDIR`. */
  readonly folder = scratchFolder();
  readonly home = join(this.folder, 'home');
  readonly port: number;
  /** What each command is given. A change reaches the daemon at its next start. */
  readonly env: Environment;
  command = [process.execPath, repoPath('bin/tabhold.js')];

  constructor(port: number, settings: Settings, env: Environment) {
    this.port = port;
    const variables = Object.entries({ port, chromium: process.env.TABHOLD_CHROMIUM, ...settings }).map(
      ([name, value]) => [`TABHOLD_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`, value?.toString()],
    );
    this.env = { TABHOLD_HOME: this.home, TMPDIR: this.folder, ...Object.fromEntries(variables), ...env };
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get token(): string {
    return readFileSync(join(this.home, 'token'), 'utf8').trim();
  }

  spawn(...invocation: Invocation): Program {
    const options = invocation.find((part) => typeof part === 'object');
    const args = invocation.filter((part) => typeof part !== 'object').map(String);
    return new Program([...this.command, ...args], {
      cwd: this.folder,
      ...options,
      env: { ...this.env, ...options?.env },
    });
  }

  /** Runs a command to its end, whatever its exit code. */
  run(...invocation: Invocation): Promise<Outcome> {
    return this.spawn(...invocation).done;
  }

  /** Runs a command that must succeed, and returns its stdout, trimmed. */
  async text(...invocation: Invocation): Promise<string> {
    const { code, stdout, stderr } = await this.run(...invocation);
    if (code !== 0) throw new Error(`tabhold ${invocation.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
    return stdout.trim();
  }

  /** Runs a command that must succeed, with `--json`. */
  async json(...invocation: Invocation): Promise<any> {
    return JSON.parse(await this.text(...invocation, '--json'));
  }

  /** Runs a command that must fail, with `--json`, and returns its error with `exit` added. */
  async error(...invocation: Invocation): Promise<{ exit: number; code: string; message: string; fix: string }> {
    const { code, stdout, stderr } = await this.run(...invocation, '--json');
    if (!code || !stdout) throw new Error(`tabhold ${invocation.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
    return { exit: code, ...JSON.parse(stdout).error };
  }

  /** `session new` with these flags. Returns the session object. */
  newSession(...flags: Invocation): Promise<any> {
    return this.json('session', 'new', ...flags);
  }

  /** A request to the running daemon, with its token. */
  fetch(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Response> {
    const type = body === undefined ? {} : { 'content-type': 'application/json' };
    return fetch(this.url + path, {
      method,
      // A kept connection would outlive a daemon that a test kills.
      headers: { authorization: `Bearer ${this.token}`, connection: 'close', ...type, ...headers },
      body: JSON.stringify(body),
    });
  }

  /** A request that must succeed. Far quicker than a command, so better for setting up and polling. */
  async api(method: string, path: string, body?: unknown): Promise<any> {
    const response = await this.fetch(method, path, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  status(): Promise<any> {
    return this.api('GET', '/v1/status');
  }

  /** Stored events, oldest first, optionally of one type and with these field values. */
  async events(type?: string, fields: Record<string, unknown> = {}): Promise<any[]> {
    const lines = await (await this.fetch('GET', '/v1/events?limit=10000')).text();
    const wanted = Object.entries(type ? { type, ...fields } : fields);
    return lines
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((event) => wanted.every(([name, value]) => event[name] === value));
  }

  /** Waits for such an event, and returns the latest. */
  event(type: string, fields: Record<string, unknown> = {}): Promise<any> {
    return until(`a ${type} event ${JSON.stringify(fields)}`, async () => (await this.events(type, fields)).at(-1));
  }

  log(): string {
    const file = join(this.home, 'logs/daemon.log');
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  }

  async pid(): Promise<number> {
    return (await this.status()).daemon.pid;
  }

  /** `kill -9` of the daemon alone. */
  async killDaemon(): Promise<void> {
    const pid = await this.pid();
    process.kill(pid, 'SIGKILL');
    await until('the daemon to end', () => !isAlive(pid));
  }

  /** What runs on its behalf: commands, the daemon, executors and launched browsers. */
  processes(): { pid: number; command: string }[] {
    return processesUsing(this.folder);
  }
}
