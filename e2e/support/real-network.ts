// Two network namespaces with the kernel's own TCP between them, so that loss, slow start and a lost address are real.
// Not every kernel has netem, so their packets cross this process, which delays and drops them.

import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type Server } from 'node:net';
import { pipeline } from 'node:stream';
import { defer } from './cleanup.ts';
import { listen } from './ports.ts';
import { neutralEnvironment } from './program.ts';
import { seeded } from './random.ts';
import { repoPath } from './repo.ts';
import { createTabhold, type Settings, type Tabhold } from './tabhold.ts';

/** From the range that is set aside for benchmarks. Neither namespace has any other way out. */
const SUBNET = '198.18.0';
const FAR_HOST = `${SUBNET}.1`;
/** Node has no ioctl. This opens a tun device without packet headers, and runs its arguments with the descriptor. */
const OPEN_TUN = `$^F = 99; open(my $tun, '+<', '/dev/net/tun') or die "/dev/net/tun: $!\\n";
  ioctl($tun, 0x400454ca, my $request = pack('Z16 s x22', 'wan', 0x1001)) or die "no tun device: $!\\n";
  system("ip link set $_ up") == 0 or die "ip failed\\n" for qw(lo wan); exec @ARGV, fileno($tun)`;
const WITH_TUN = ['--net', '--map-root-user', 'perl', '-e', OPEN_TUN];

export interface Weather {
  /** Each way. */
  delayMs: number;
  /** The share of packets that is lost, each way. */
  loss: number;
}

export const POOR: Weather = { delayMs: 150, loss: 0.02 };

/** Null if this machine can make one. */
export function whyNoRealNetwork(): string | null {
  const { status, error, stderr } = spawnSync('unshare', [...WITH_TUN, 'true'], { encoding: 'utf8' });
  return status === 0 ? null : `this machine cannot make network namespaces (${error?.message ?? stderr.trim()})`;
}

export async function startRealNetwork(weather: Weather, seed = 1): Promise<RealNetwork> {
  const [near, far] = await Promise.all([Namespace.start(), Namespace.start()]);
  return new RealNetwork(near, far, weather, seed);
}

class Namespace {
  onpacket = (_packet: Buffer): void => {};
  /** Runs the command that follows it in here. */
  readonly enter: string[];
  readonly #waiting: ((handle: unknown) => void)[] = [];

  static async start(): Promise<Namespace> {
    const child = spawn('unshare', [...WITH_TUN, process.execPath, repoPath('e2e/support/namespace.js')], {
      env: neutralEnvironment(),
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      serialization: 'advanced',
    });
    defer(() => child.kill('SIGKILL'));
    await once(child, 'message');
    return new Namespace(child);
  }

  constructor(private readonly child: ChildProcess) {
    this.enter = ['nsenter', `--target=${child.pid}`, '--user', '--net', '--preserve-credentials'];
    child.on('message', ({ packet }: { packet?: Buffer }, handle) =>
      packet ? this.onpacket(packet) : this.#waiting.shift()?.(handle),
    );
  }

  address(verb: 'add' | 'del', host: string): void {
    execFileSync(this.enter[0], [...this.enter.slice(1), 'ip', 'address', verb, `${host}/24`, 'dev', 'wan']);
  }

  deliver(packet: Buffer): void {
    this.child.send({ packet }, () => {});
  }

  /** Makes a loopback port of the test's lead to this address in here. */
  async letIn(forwardTo: { host: string; port: number }, port?: number): Promise<number> {
    const server = createServer();
    if (port) await once(server.listen(port, '127.0.0.1'), 'listening');
    const listening = port ?? (await listen(server));
    await this.#ask({ forwardTo }, server);
    server.close();
    return listening;
  }

  /** Makes a port in here lead to the same port on the test's loopback. */
  async letOut(listenOn: { host: string; port: number }): Promise<void> {
    const server = (await this.#ask({ listenOn })) as Server;
    server.on('connection', (near) => {
      defer(() => near.destroy());
      pipeline(near.setNoDelay(), connect({ host: '127.0.0.1', port: listenOn.port, noDelay: true }), near, () => {});
    });
    defer(() => void server.close());
  }

  #ask(message: object, handle?: Server): Promise<unknown> {
    this.child.send(message, handle);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}

export class RealNetwork {
  readonly counts = { carried: 0, lost: 0 };
  readonly #near: Namespace;
  readonly #far: Namespace;
  #nearNumber = 2;

  /** `weather` may be changed at any time. A `loss` of 1 is a blackhole. */
  constructor(
    near: Namespace,
    far: Namespace,
    public weather: Weather,
    seed: number,
  ) {
    this.#near = near;
    this.#far = far;
    const draw = seeded(seed);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.onpacket = (packet) => {
        const isLost = draw([0, 1]) < this.weather.loss;
        this.counts[isLost ? 'lost' : 'carried']++;
        if (!isLost) setTimeout(() => to.deliver(packet), this.weather.delayMs).unref();
      };
    }
    far.address('add', FAR_HOST);
    near.address('add', `${SUBNET}.${this.#nearNumber}`);
  }

  /** Puts a server of the test's, such as a browser, at the far end. Returns its URL as the near end sees it. */
  async serve({ port }: { port: number }): Promise<string> {
    await this.#far.letOut({ host: FAR_HOST, port });
    return `http://${FAR_HOST}:${port}`;
  }

  /** The URL by which a client in this process crosses the network to a served one. */
  async via(url: string): Promise<string> {
    const port = await this.#near.letIn({ host: FAR_HOST, port: Number(new URL(url).port) });
    return Object.assign(new URL(url), { host: `127.0.0.1:${port}` }).href;
  }

  /** A running daemon at the near end. The test reaches it as usual. */
  async startDaemon(settings: Settings = {}): Promise<Tabhold> {
    const tabhold = await createTabhold(settings);
    tabhold.command = [...this.#near.enter, ...tabhold.command];
    await tabhold.text('daemon', 'start');
    await this.#near.letIn({ host: '127.0.0.1', port: tabhold.port }, tabhold.port);
    return tabhold;
  }

  /** The near end joins another network. Its connections are not told. */
  changeAddress(): void {
    this.#near.address('del', `${SUBNET}.${this.#nearNumber}`);
    this.#near.address('add', `${SUBNET}.${++this.#nearNumber}`);
  }
}
