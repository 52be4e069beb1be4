import type { Duplex } from 'node:stream';
import type { LivenessLimits } from '@tabhold/liveness/liveness';
import type { SshEndpoint } from '@tabhold/protocol/endpoint';
import type { DialError } from '../attach/dial-error.ts';
import type { Tunnel } from '../attach/network.ts';
import { ControlSocket } from './control-socket.ts';
import { SSH_FAILED, type SshExit, sshFailure } from './ssh-failures.ts';
import { SshProcess } from './ssh-process.ts';
import { SshStream } from './ssh-stream.ts';

/** A login takes some eight round trips, so it gets this long however short `deadAfter` is. */
const MIN_LOGIN_MS = 5000;
const CONNECT_TIMEOUT_MS = 10_000;
const MAX_OUTPUT_CHARS = 16_384;

/** Ours is never the master at the user's `ControlPath`, where ending it would end their logins too. */
const SHARED = ['-o', 'ControlMaster=no'];
const ALONE = ['-S', 'none'];
const ownMaster = ({ path }: ControlSocket): string[] => [
  '-S',
  path,
  '-o',
  'ControlMaster=yes',
  '-o',
  'ControlPersist=no',
];

/**
 * A host that the system's ssh reaches. Each connection is one `ssh -W`, on that process's own input and output. So no
 * port is opened here, a redial is all it takes to start ssh again, and ssh ends when its input does, as when the
 * daemon is killed.
 */
export class SshHost implements Tunnel {
  readonly setUpMs: number;
  /** Whether to use a `ControlMaster` that the user has open, which is the way into a host that wants a password. */
  #shares = true;
  /** The latest connection's ssh, if it logged in by itself. Nothing is known of a shared connection's login. */
  #latest: SshProcess | null = null;
  #neededPerson = false;

  constructor(
    private readonly endpoint: SshEndpoint,
    private readonly limits: LivenessLimits,
  ) {
    this.setUpMs = Math.max(MIN_LOGIN_MS, limits.deadAfter);
  }

  get spare(): Tunnel | undefined {
    if (!this.#latest || this.#needsPerson()) return undefined;
    return { setUpMs: this.setUpMs, connector: async (url) => () => this.#connect(url, false) };
  }

  async connector(url: URL): Promise<() => Duplex> {
    const shares = await this.#canShare();
    return () => this.#connect(url, shares);
  }

  /** Runs a script there, and returns the end of what it printed. As input, it is safe from any login shell's quoting. */
  async run(script: string, limitMs: number): Promise<string> {
    const ssh = this.#start([...(this.#shares ? SHARED : ALONE), '-T'], ['sh']);
    let output = '';
    ssh.child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-MAX_OUTPUT_CHARS);
    });
    ssh.child.stdin.end(script);
    const timer = setTimeout(() => ssh.end(), this.setUpMs + limitMs);
    const exit = await ssh.exited;
    clearTimeout(timer);
    if (typeof exit.status === 'string' || exit.status === SSH_FAILED) throw this.#failure(exit);
    return output;
  }

  #connect(url: URL, shares: boolean): Duplex {
    const control = shares ? null : ControlSocket.create();
    const sharing = control ? ownMaster(control) : shares ? SHARED : ALONE;
    // Unlike a `LogLevel`, `-v` also reaches the ssh to a jump host.
    const ssh = this.#start([...sharing, ...(shares ? [] : ['-v']), '-W', `${url.hostname}:${url.port || 80}`]);
    this.#neededPerson = this.#needsPerson();
    this.#latest = shares ? null : ssh;
    void ssh.exited.then(() => control?.remove());
    return new SshStream(ssh, (exit) => this.#failure(exit)).once('dialogue', () => control?.stopDelays(this.setUpMs));
  }

  /** Once is enough, since a key may remember a touch for a while. */
  #needsPerson(): boolean {
    return this.#neededPerson || this.#latest?.login.needsPerson === true;
  }

  async #canShare(): Promise<boolean> {
    return this.#shares && (await this.#start(['-O', 'check']).exited).status === 0;
  }

  #start(flags: string[], command: string[] = []): SshProcess {
    const { user, host, port } = this.endpoint;
    const seconds = (ms: number): number => Math.ceil(ms / 1000);
    const options = {
      BatchMode: 'yes',
      // Quieter levels leave out why a forward failed, and that the login is done.
      LogLevel: 'VERBOSE',
      ConnectTimeout: seconds(Math.min(CONNECT_TIMEOUT_MS, this.setUpMs / 2)),
      // The link notices silence first. This is for an ssh whose daemon was killed during an outage.
      ServerAliveInterval: seconds((this.limits.pingAfter + this.limits.deadAfter) / 2),
      ServerAliveCountMax: 3,
      // What the user's own logins to this host set up is not for ours.
      ClearAllForwardings: 'yes',
      PermitLocalCommand: 'no',
      RemoteCommand: 'none',
      ...(port === null ? {} : { Port: port }),
    };
    const args = [
      ...Object.entries(options).flatMap(([name, value]) => ['-o', `${name}=${value}`]),
      ...(user === null ? [] : ['-l', user]),
      ...['-a', '-x', ...flags, '--', host, ...command],
    ];
    return new SshProcess(args, this.setUpMs);
  }

  #failure(exit: SshExit): DialError {
    const failure = sshFailure(this.endpoint, exit);
    // A shared connection that has gone silent takes every new ssh with it.
    if (exit.timedOutAfterMs !== null) this.#shares = false;
    else if (failure.step === 'login') this.#shares = true;
    return failure;
  }
}
