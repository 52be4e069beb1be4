// What the user's ssh configuration says of one host, and what we set against it. No I/O.

const CONNECT_TIMEOUT_MS = 10_000;
/** A `ProxyCommand` may start a machine, or wait for a sign-in in a browser. */
const PROXY_COMMAND_MS = 60_000;
/** Timers take no more than 24 days. */
const MAX_CONNECT_MS = 86_400_000;

/** These shape the user's own logins, and would break ours or make it do more than it should. */
const UNDONE = {
  ForkAfterAuthentication: 'no',
  StdinNull: 'no',
  RemoteCommand: 'none',
  RequestTTY: 'no',
  PermitLocalCommand: 'no',
  ClearAllForwardings: 'yes',
  ControlPersist: 'no',
  ChannelTimeout: 'none',
};

export class SshConfig {
  readonly #valuesByName: Map<string, string>;

  /** From what `ssh -G` prints. */
  constructor(printed: string) {
    const pairs = [...printed.matchAll(/^(\w+) (.*?)\r?$/gm)];
    this.#valuesByName = new Map(pairs.map(([, name = '', value = '']) => [name.toLowerCase(), value]));
  }

  get hasControlPath(): boolean {
    return this.#value('ControlPath') !== undefined;
  }

  get hasProxyCommand(): boolean {
    return this.#value('ProxyCommand') !== undefined;
  }

  /** An ssh refuses an option that it does not know, so only those that it has printed are set. */
  undone({ runsCommand }: { runsCommand: boolean }): Record<string, string> {
    const options = Object.entries({ ...UNDONE, ...(runsCommand && { SessionType: 'default' }) });
    return Object.fromEntries(options.filter(([name]) => this.#valuesByName.has(name.toLowerCase())));
  }

  /**
   * How long a login may take in all, and our `ConnectTimeout` where the user has none. `lastMs` is how long the one
   * before took, so that a `ProxyCommand` that is known to be quick does not hold up a reconnect for long.
   */
  limits(setUpMs: number, lastMs: number | null): { loginMs: number; options: Record<string, number> } {
    const ownMs = Number(this.#value('ConnectTimeout')) * 1000;
    if (ownMs > 0) return { loginMs: setUpMs + Math.min(ownMs, MAX_CONNECT_MS), options: {} };
    if (this.hasProxyCommand) {
      const loginMs = Math.min(Math.max(PROXY_COMMAND_MS, setUpMs), setUpMs + 2 * (lastMs ?? PROXY_COMMAND_MS));
      return { loginMs, options: {} };
    }
    // Behind a jump host it would also cover the login to that host, and the touch of a key.
    if (this.#value('ProxyJump')) return { loginMs: setUpMs, options: {} };
    const seconds = Math.ceil(Math.min(CONNECT_TIMEOUT_MS, setUpMs / 2) / 1000);
    return { loginMs: setUpMs, options: { ConnectTimeout: seconds } };
  }

  #value(name: string): string | undefined {
    const value = this.#valuesByName.get(name.toLowerCase());
    return value === 'none' ? undefined : value;
  }
}
