import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { type Cdp, connectCdp } from './cdp.ts';
import { defer, scratchFolder } from './cleanup.ts';
import { freePort } from './ports.ts';
import { type Environment, Program } from './program.ts';
import { repoPath } from './repo.ts';
import { SOAK } from './soak.ts';
import { killProcessesUsing } from './sweep.js';
import { until } from './until.ts';

export interface ChromiumOptions {
  args?: string[];
  /** Runs with windows, on a display of its own. */
  headed?: boolean;
  /** A command that ends by running its remaining arguments, such as `unshare --mount …`. */
  wrapper?: string[];
  env?: Environment;
  /** A folder inside a `scratchFolder()`. */
  profile?: string;
  /** `0` lets Chromium choose, which is when it writes `DevToolsActivePort` into the profile. */
  port?: number;
  /** Leaves out `THRIFTY`, as a headed browser and the soak always do. */
  stock?: boolean;
}

export const FLAGS = [
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
  '--password-store=basic',
  '--use-mock-keychain',
  // Tests stay on loopback.
  '--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*, EXCLUDE ::1',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** The web pages behind each window's address bar cost a second of processor time, in a suite that opens hundreds. */
const THRIFTY = '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup';

let found: string | undefined;

export function chromiumPath(): string {
  found ??= execFileSync(repoPath('scripts/find-chromium'), { encoding: 'utf8' }).trim();
  return found;
}

/** Starts a virtual X server, and returns the value for `DISPLAY`. */
export async function startDisplay(): Promise<string> {
  const xvfb = new Program(['Xvfb', '-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'], {
    env: { TMPDIR: scratchFolder() },
  });
  defer(() => {
    xvfb.kill('SIGTERM'); // Lets it remove its socket.
    return xvfb.done;
  });
  return `:${await until('Xvfb', () => xvfb.stdout.trim())}`;
}

export async function startChromium(options: ChromiumOptions = {}): Promise<Chromium> {
  const display = options.headed && process.platform === 'linux' ? { DISPLAY: await startDisplay() } : {};
  const chromium = new Chromium({ port: await freePort(), ...options, env: { ...display, ...options.env } });
  await chromium.start();
  return chromium;
}

export class Chromium {
  readonly profile: string;
  /** Changes with each start. */
  wsUrl = '';
  readonly #options: ChromiumOptions;
  readonly #folder = scratchFolder();
  #program!: Program;
  #observer: Promise<Cdp> | undefined;

  constructor(options: ChromiumOptions) {
    this.#options = options;
    this.profile = options.profile ?? join(this.#folder, 'profile');
    defer(() => this.kill());
  }

  get port(): number {
    return Number(new URL(this.wsUrl).port);
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get pid(): number {
    return this.#program.child.pid!;
  }

  /** A connection straight to the browser, to see what is really there. It lasts as long as the browser. */
  cdp(): Promise<Cdp> {
    this.#observer ??= connectCdp(this.wsUrl, { outliveTest: true });
    return this.#observer;
  }

  async start(): Promise<void> {
    const { wrapper = [], args = [], headed, stock = headed || SOAK, port, env } = this.#options;
    const own = [
      `--remote-debugging-port=${port}`,
      `--user-data-dir=${this.profile}`,
      ...(headed ? [] : ['--headless']),
      ...(stock ? [] : [THRIFTY]),
    ];
    const program = new Program([...wrapper, chromiumPath(), ...FLAGS, ...own, ...args, 'about:blank'], {
      env: { TMPDIR: this.#folder, ...env },
      outliveTest: true,
    });
    this.#program = program;
    this.#observer = undefined;
    const listening = () => program.stderr.match(/DevTools listening on (\S+)\s/)?.[1];
    await until('Chromium to listen', () => listening() ?? program.child.exitCode !== null, 30_000);
    this.wsUrl = listening() ?? '';
    if (!this.wsUrl) throw new Error(`Chromium did not start:\n${program.stderr}`);
    await until('its first tab', async () => (await (await fetch(`${this.url}/json/list`)).text()).includes('"page"'));
  }

  /** Quits as its user would, saving the profile. */
  async quit(): Promise<void> {
    (await this.cdp()).send('Browser.close').catch(() => {}); // The socket may close before the reply.
    await until('Chromium to quit', () => this.#program.child.exitCode !== null);
  }

  /** Ends it as a crash would. */
  async kill(): Promise<void> {
    this.#program.kill();
    await killProcessesUsing(this.#folder);
    await killProcessesUsing(`--user-data-dir=${this.profile}`);
    await this.#program.done;
  }

  /** The same port and profile, but another browser: new target ids and a new `wsUrl`. */
  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }
}
