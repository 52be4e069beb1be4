import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { browserGuid } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import type { LaunchedSource } from '../../store/source.ts';
import { readActivePort } from '../attach/active-port.ts';
import { Dialler } from '../attach/dialler.ts';
import { exitsWithin, findMarked, isRunning, kill, type MarkedProcess, seemsRunning } from '../marked-process.ts';
import type { DialAttempt, Route, RouteContext, Traffic, Wire } from '../route.ts';
import { loadExtensions } from './extensions.ts';
import { chosenChromium, findChromium } from './find-chromium.ts';
import { flagsFor } from './flags.ts';
import { earlyExit, launch, neverListened } from './launch.ts';
import { snapFolderOf } from './snap.ts';

const LAUNCHED = 'route.launched';
/** The marker of a process whose pid has not been stored yet. */
const LAUNCHING = 'route.launching';
/** Holds the browser's files in place of the state folder, if the browser is a snap. */
const SNAP_FOLDER = 'route.snapFolder';
const START_TIMEOUT_MS = 60_000;
const CLOSE_TIMEOUT_MS = 5000;
const POLL_MS = 20;

interface Launched extends MarkedProcess {
  /** Null until it listens, and has its extensions. */
  websocket: string | null;
}

/** The way to a browser of our own. It is launched once: when it has exited, it is gone. */
export class LaunchedRoute implements Route {
  readonly prefersKeeper = false;
  readonly #dialler: Dialler;
  /** Shared by overlapping attempts, so that giving one up never launches a second browser. */
  #starting: Promise<Launched> | null = null;

  constructor(
    private readonly source: LaunchedSource,
    private readonly context: RouteContext,
  ) {
    this.#dialler = new Dialler(context.settings, { compress: false });
  }

  async identify(): Promise<string | null> {
    const websocket = this.#stored()?.websocket;
    return websocket ? browserGuid(websocket) : null;
  }

  async dial(attempt: DialAttempt): Promise<Wire> {
    attempt.signal.throwIfAborted();
    this.#starting ??= this.#start().finally(() => {
      this.#starting = null;
    });
    const browser = await this.#starting;
    try {
      return await this.#dialler.open({ url: browser.websocket as string, headers: {} }, attempt);
    } catch (error) {
      throw (await isRunning(browser)) ? error : exited();
    }
  }

  traffic(): Traffic {
    return this.#dialler.meter.read();
  }

  async release(): Promise<void> {
    await this.#starting?.catch(() => {});
    const browser = this.#stored();
    if (browser && (await seemsRunning(browser))) {
      await this.#askToClose(browser).catch(() => {});
      await kill(browser);
    }
    const marker = this.context.memory.read<string>(LAUNCHING);
    if (marker) await Promise.all((await findMarked(marker)).map(kill));
    await this.#removeFiles();
  }

  get #files(): { profile: string; logFile: string } {
    const { home, browserId, memory } = this.context;
    const snapFolder = memory.read<string>(SNAP_FOLDER);
    const inSnap = snapFolder ? join(snapFolder, `tabhold-${browserId}`) : null;
    return {
      profile: this.source.profile ?? inSnap ?? join(home.dir, 'profiles', browserId),
      logFile: `${inSnap ?? join(home.dir, 'logs', `browser-${browserId}`)}.log`,
    };
  }

  #stored(): Launched | null {
    return this.context.memory.read<Launched | null>(LAUNCHED) ?? null;
  }

  async #start(): Promise<Launched> {
    const { memory, settings, log } = this.context;
    const stored = this.#stored();
    if (stored?.websocket) return stored;

    const { headed, launch: options = {} } = this.source;
    let browser: MarkedProcess | null = stored;
    try {
      if (!browser) {
        const env = this.context.environment();
        const program = options.chromium ? chosenChromium(options.chromium, env) : findChromium(settings.chromium, env);
        const marker = `--tabhold-launch=${randomUUID()}`;
        memory.write(SNAP_FOLDER, snapFolderOf(program) ?? '');
        memory.write(LAUNCHING, marker);
        browser = await launch({
          program,
          headed,
          flags: flagsFor({ headed, ...options }),
          env,
          marker,
          ...this.#files,
        });
        memory.write(LAUNCHED, { ...browser, websocket: null });
        memory.write(LAUNCHING, null);
        log.info({ browserPid: browser.pid, program }, 'launched a browser');
      }
      const listening = { ...browser, websocket: (await this.#listening(browser)).href };
      if (options.extensions) await this.#load(options.extensions, listening.websocket);
      memory.write(LAUNCHED, listening);
      return listening;
    } catch (error) {
      // No session has been on it, so the next attempt may launch again.
      if (browser) await kill(browser);
      await this.#removeFiles();
      if (browser) memory.write(LAUNCHED, null);
      throw error;
    }
  }

  async #listening(browser: MarkedProcess): Promise<URL> {
    // A command line reads as empty for a moment while a wrapper script turns into the browser.
    let missed = 0;
    for (const deadline = performance.now() + START_TIMEOUT_MS; performance.now() < deadline; await sleep(POLL_MS)) {
      const url = await readActivePort(this.#files.profile);
      if (url && /\/[\da-f-]{36}$/.test(url.pathname)) return url;
      missed = (await seemsRunning(browser)) ? 0 : missed + 1;
      if (missed === 5) throw await earlyExit(this.#files);
    }
    throw await neverListened(this.#files, START_TIMEOUT_MS);
  }

  async #load(extensions: string[], websocket: string): Promise<void> {
    const wire = await this.#open(websocket, START_TIMEOUT_MS);
    await loadExtensions(wire, extensions).finally(() => wire.close('the extensions were loaded'));
  }

  /** A socket beside the link's. */
  #open(url: string, timeoutMs: number): Promise<Wire> {
    return this.#dialler.open({ url, headers: {} }, { signal: AbortSignal.timeout(timeoutMs), waiting: () => {} });
  }

  /** A signal would lose the cookies that a kept profile has not written yet. */
  async #askToClose(browser: Launched): Promise<void> {
    if (!browser.websocket) return;
    const wire = await this.#open(browser.websocket, CLOSE_TIMEOUT_MS / 2);
    wire.call('Browser.close').catch(() => {});
    await exitsWithin(browser, CLOSE_TIMEOUT_MS);
    await wire.close('the browser was closed');
  }

  async #removeFiles(): Promise<void> {
    const paths = [this.#files.logFile, ...(this.source.profile === null ? [this.#files.profile] : [])];
    // Helper processes write for a moment after the browser has gone.
    await Promise.all(paths.map((path) => rm(path, { recursive: true, force: true, maxRetries: 5 }))).catch(
      (error: NodeJS.ErrnoException) =>
        this.context.log.warn({ code: error.code }, "a browser's files were left behind"),
    );
  }
}

/** Where a browser that we have launched listens, if it does. */
export function launchedWebsocket({ read }: RouteContext['memory']): string | undefined {
  return read<Launched | null>(LAUNCHED)?.websocket ?? undefined;
}

function exited(): TabholdError {
  return new TabholdError('browser_gone', 'The browser that tabhold launched has exited.', {
    fix: 'Start again with `tabhold session new`.',
  });
}
