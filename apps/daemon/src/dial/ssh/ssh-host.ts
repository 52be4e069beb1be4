import type { Duplex } from 'node:stream';
import type { SshEndpoint } from '@tabhold/protocol/endpoint';
import type { DialError } from '../attach/dial-error.ts';
import type { Tunnel } from '../attach/network.ts';
import type { RouteContext } from '../route.ts';
import { Master } from './master.ts';
import { SshConfig } from './ssh-config.ts';
import { SSH_FAILED, type SshExit, sshFailure } from './ssh-failures.ts';
import { SshProcess } from './ssh-process.ts';
import { type Forward, SshStream } from './ssh-stream.ts';

/** A login takes some eight round trips, so it gets this long however short `deadAfter` is. */
const MIN_LOGIN_MS = 5000;

/** Ours is never the master at the user's `ControlPath`, where ending it would end their logins too. */
const SHARED = ['-o', 'ControlMaster=no'];
const ALONE = ['-S', 'none'];

/**
 * A host that the system's ssh reaches. The connections and scripts of one dial share one login, our `Master`. Over the
 * user's own master, and where we can have none, each is an ssh of its own. No port is opened here, and every ssh ends
 * with the daemon.
 */
export class SshHost implements Tunnel {
  /** Read anew for each login. */
  #config = new SshConfig('');
  /** Whether to use a `ControlMaster` that the user has open, which is the way into a host that wants a password. */
  #shares = true;
  /** The latest that has logged in, and the one that the present dial may go on using. */
  #master: Master | null = null;
  #dialling: Master | null = null;
  #scriptsFollow = Promise.resolve(false);
  /** The latest connection's ssh, if it logged in by itself. Nothing is known of a shared connection's login. */
  #latest: SshProcess | null = null;
  #lastLoginMs: number | null = null;
  #neededPerson = false;

  constructor(
    private readonly endpoint: SshEndpoint,
    private readonly context: Pick<RouteContext, 'settings' | 'environment'>,
  ) {}

  /** A master has logged in before its connection begins. */
  get setUpMs(): number {
    return this.#master ? this.#loginMs : this.#limits().loginMs;
  }

  get spare(): Tunnel | undefined {
    if (!this.#latest || this.#needsPerson()) return undefined;
    const connector: Tunnel['connector'] = async (url, signal) => {
      const master = await this.#logIn(url, signal);
      return () => this.#connect(url, master).once('dialogue', () => master?.settle(this.#scriptsFollow));
    };
    return { setUpMs: this.setUpMs, connector };
  }

  async connector(url: URL, signal: AbortSignal): Promise<() => Duplex> {
    if (!this.#dialling?.isOpen) {
      await this.#readConfig();
      if (await this.#canShare()) return () => this.#connectShared(url);
      this.#dialling = await this.#logIn(url, signal);
    }
    const master = this.#dialling;
    return () => this.#connect(url, master);
  }

  /**
   * The next dial logs in anew, as this one's connection may have gone silent by then. Nobody waits for `afterwards`,
   * which resolves to whether a script may have to run later.
   */
  async inOneLogin<T>(dial: () => Promise<T>, afterwards: (result: T) => Promise<boolean>): Promise<T> {
    try {
      const result = await dial();
      this.#scriptsFollow = afterwards(result);
      void this.#dialling?.settle(this.#scriptsFollow);
      return result;
    } finally {
      this.#dialling = null;
    }
  }

  /** Runs a script there, and returns the end of what it printed. As input, it is safe from any login shell's quoting. */
  async run(script: string, limitMs: number): Promise<string> {
    const master = this.#master?.isOpen ? this.#master : null;
    if (!master) await this.#readConfig();
    const ssh = this.#start(master?.flags ?? (this.#shares ? SHARED : ALONE), { command: 'sh' });
    const output = master?.use(ssh.output()) ?? ssh.output();
    // Through a master, only output shows that the host answers.
    ssh.stdin.end(`echo\n${script}`);
    const timer = setTimeout(() => ssh.end(), this.#limits().loginMs + limitMs);
    const exit = await ssh.exited;
    clearTimeout(timer);
    if (typeof exit.status !== 'string' && exit.status !== SSH_FAILED) return output;
    this.#master = null;
    throw this.#failure(exit);
  }

  /** Null where there can be no master. */
  async #logIn(url: URL, signal: AbortSignal): Promise<Master | null> {
    signal.throwIfAborted();
    const began = performance.now();
    const master = Master.start({
      start: (flags, tiedTo) => this.#startAlone(flags, tiedTo),
      target: targetOf(url),
      env: this.context.environment(),
      limitMs: this.#loginMs,
    });
    const exit = await master?.ready(signal);
    signal.throwIfAborted();
    if (master && (!exit || exit.timedOutAfterMs !== null)) this.#lastLoginMs = performance.now() - began;
    if (exit) throw this.#failure(exit);
    this.#master = master;
    return master;
  }

  #connect(url: URL, master: Master | null): Duplex {
    return this.#stream(master?.connect() ?? this.#startAlone([...ALONE, '-W', targetOf(url)]));
  }

  #connectShared(url: URL): Duplex {
    this.#watch(null);
    return this.#stream(this.#start([...SHARED, '-W', targetOf(url)]));
  }

  #stream(forward: Forward): Duplex {
    return new SshStream(forward, (exit) => this.#failure(exit));
  }

  #startAlone(flags: string[], tiedTo?: string): SshProcess {
    // Unlike a `LogLevel`, `-v` also reaches the ssh to a jump host.
    const ssh = this.#start([...flags, '-v'], { tiedTo });
    this.#watch(ssh);
    return ssh;
  }

  #watch(ssh: SshProcess | null): void {
    this.#neededPerson = this.#needsPerson();
    this.#latest = ssh;
  }

  /** Once is enough, since a key may remember a touch for a while. */
  #needsPerson(): boolean {
    return this.#neededPerson || this.#latest?.login.needsPerson === true;
  }

  async #canShare(): Promise<boolean> {
    return this.#shares && this.#config.hasControlPath && (await this.#start(['-O', 'check']).exited).status === 0;
  }

  async #readConfig(): Promise<void> {
    const env = this.context.environment();
    // Without `-N`, it refuses a `ForkAfterAuthentication` for want of a command.
    const ssh = new SshProcess({ args: this.#addressed(['-G', '-N']), env, loginMs: this.#loginMs });
    ssh.stdin.end();
    const [printed, exit] = await Promise.all([ssh.output(), ssh.exited]);
    if (exit.status !== 0) throw this.#failure(exit);
    this.#config = new SshConfig(printed);
  }

  get #loginMs(): number {
    return Math.max(MIN_LOGIN_MS, this.context.settings.deadAfter);
  }

  #limits(): ReturnType<SshConfig['limits']> {
    return this.#config.limits(this.#loginMs, this.#lastLoginMs);
  }

  #start(flags: string[], { command, tiedTo }: { command?: string; tiedTo?: string } = {}): SshProcess {
    const { pingAfter, deadAfter } = this.context.settings;
    const { loginMs, options: timeouts } = this.#limits();
    const options = {
      BatchMode: 'yes',
      // Quieter levels leave out why a forward failed, and that the login is done.
      LogLevel: 'VERBOSE',
      // The link notices silence first. This is for an ssh whose daemon was killed during an outage.
      ServerAliveInterval: Math.ceil((pingAfter + deadAfter) / 2000),
      ServerAliveCountMax: 3,
      ...timeouts,
      ...this.#config.undone({ runsCommand: command !== undefined }),
    };
    const set = Object.entries(options).flatMap(([name, value]) => ['-o', `${name}=${value}`]);
    const args = [...this.#addressed([...set, '-a', '-x', ...flags]), ...(command ? [command] : [])];
    return new SshProcess({ args, env: this.context.environment(), loginMs, tiedTo });
  }

  #addressed(flags: string[]): string[] {
    const { user, host, port } = this.endpoint;
    return [
      ...(port === null ? [] : ['-p', String(port)]),
      ...(user === null ? [] : ['-l', user]),
      ...flags,
      '--',
      host,
    ];
  }

  #failure(exit: SshExit): DialError {
    const failure = sshFailure(this.endpoint, exit, this.#config);
    // A shared connection that has gone silent takes every new ssh with it.
    if (exit.timedOutAfterMs !== null) this.#shares = false;
    else if (failure.step === 'login') this.#shares = true;
    return failure;
  }
}

function targetOf(url: URL): string {
  return `${url.hostname}:${url.port || 80}`;
}
