import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { thisSystem } from '@tabhold/client/system';
import type { Variables } from '@tabhold/protocol/caller';
import pTimeout from 'p-timeout';
import { SSH_FAILED, type SshExit } from './ssh-failures.ts';
import { SshProcess } from './ssh-process.ts';
import type { Forward } from './ssh-stream.ts';

/** A socket's path has about 100 bytes, of which ssh takes 17 for a temporary name. It also expands `%` and `$`. */
const USABLE_PATH = /^[\w./-]{1,80}$/;
/** The next step of a dial, or the script that ends a browser, follows at once or not at all. */
const LINGER_MS = 1000;
/** Why a connection has closed is known a moment later, from the master's log or its exit. */
const CAUSE_FOLLOWS_MS = 30;
/** With these, an ssh that the master refuses fails, and does not log in by itself. */
const NO_LOGIN = ['-o', 'ControlMaster=no', '-o', 'ProxyCommand=false'];

export interface MasterPlan {
  /** Starts ssh to the host with these further flags. See `SshPlan` for `tiedTo`. */
  start(flags: string[], tiedTo: string): SshProcess;
  /** As `host:port`, seen from there. */
  target: string;
  env: Variables;
  limitMs: number;
}

/**
 * One login, which several connections and scripts can use: an ssh that is a `ControlMaster`, and forwards a socket to
 * the browser's port. Both sockets are in an owner-only folder, and only for as long as they are needed.
 */
export class Master {
  readonly ssh: SshProcess;
  /** For another ssh that is to go through it. */
  readonly flags: string[];
  readonly #control: string;
  readonly #forwarded: string;
  #isSealed = false;
  #users = 0;
  #linger: NodeJS.Timeout | undefined;

  /** Null where ssh can have no such sockets, as on Windows. */
  static start(plan: MasterPlan): Master | null {
    const prefix = join(tmpdir(), 'tabhold-ssh-');
    if (!thisSystem().posix || !USABLE_PATH.test(`${prefix}XXXXXX/s`)) return null;
    try {
      return new Master(mkdtempSync(prefix), plan);
    } catch {
      return null;
    }
  }

  private constructor(
    private readonly folder: string,
    private readonly plan: MasterPlan,
  ) {
    this.#control = join(folder, 's');
    this.#forwarded = join(folder, 'f');
    this.flags = ['-S', this.#control, ...NO_LOGIN];
    this.ssh = plan.start(['-S', this.#control, '-o', 'ControlMaster=yes', '-N'], folder);
    void this.ssh.exited.then(() => this.#seal());
  }

  /** Whether it takes further connections and scripts. */
  get isOpen(): boolean {
    return !this.#isSealed;
  }

  /** Resolves once it has logged in, or else with how it ended. */
  async ready(signal: AbortSignal): Promise<SshExit | null> {
    const listening = new Promise<null>((resolve) => {
      const { stderr } = this.ssh.child;
      // With `-v` it always says more once it listens.
      const look = (): void => void (existsSync(this.#control) && stderr.off('data', look) && resolve(null));
      stderr.on('data', look);
    });
    const end = (): void => this.#end();
    signal.addEventListener('abort', end);
    const exit =
      (await Promise.race([listening, this.ssh.exited])) ??
      (await this.#ask('-O', 'forward', '-L', `${this.#forwarded}:${this.plan.target}`, 'host'));
    signal.removeEventListener('abort', end);
    if (exit.status === 0 && this.isOpen) return this.use(Promise.resolve(null));
    end();
    return exit;
  }

  connect(): Forward {
    const socket = connect({ path: this.#forwarded, allowHalfOpen: true }).on('error', () => {});
    const logged = this.ssh.log.length;
    let isEnded = false;
    const closed = new Promise((resolve) => socket.once('end', resolve).once('close', resolve));
    const exited = closed.then(async (): Promise<SshExit> => {
      const exit = isEnded ? null : await pTimeout(this.ssh.exited, { milliseconds: CAUSE_FOLLOWS_MS, message: false });
      const log = this.ssh.log.slice(logged);
      return exit ?? { status: log.includes('open failed') ? SSH_FAILED : 0, log, timedOutAfterMs: null };
    });
    const end = (): void => {
      isEnded = true;
      socket.destroy();
    };
    return { stdin: socket, stdout: socket, exited: this.use(exited), end };
  }

  /** It stays for this work, and ends soon after its last. */
  use<T>(work: Promise<T>): Promise<T> {
    this.#users++;
    clearTimeout(this.#linger);
    return work.finally(() => {
      if (--this.#users === 0) this.#linger = setTimeout(() => this.#end(), this.isOpen ? LINGER_MS : 0);
    });
  }

  /**
   * For when it carries a link. sshd holds back a small packet until the one before is acknowledged, unless the
   * connection has run a command, and a click takes three times as long for it. Whatever the host makes of ours will do.
   */
  async settle(scriptsFollow: Promise<boolean>): Promise<void> {
    if (this.isOpen) await this.#ask('host', 'exit');
    if (!(await scriptsFollow)) this.#seal();
  }

  /** With none of the user's configuration, which might add forwardings. */
  #ask(...args: string[]): Promise<SshExit> {
    const { env, limitMs } = this.plan;
    const ssh = new SshProcess({ args: ['-F', '/dev/null', ...this.flags, ...args], env, loginMs: limitMs });
    ssh.stdin.end();
    ssh.stdout.once('data', () => ssh.end());
    return ssh.exited;
  }

  #end(): void {
    this.#seal();
    this.ssh.end();
  }

  #seal(): void {
    this.#isSealed = true;
    try {
      rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // It is the system's temporary folder.
    }
  }
}
