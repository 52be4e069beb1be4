import { existsSync } from 'node:fs';
import type { DaemonInfo, Work } from '@tabhold/protocol/api/daemon';
import { formatDuration } from '@tabhold/protocol/duration';
import { API_VERSION } from '@tabhold/protocol/handshake';
import { BUILD, VERSION } from '@tabhold/protocol/version';
import pTimeout from 'p-timeout';
import type { Logger } from 'pino';
import type { Home } from '../host/home.ts';
import type { Settings } from '../host/settings.ts';
import type { ApiServer } from '../server/server.ts';
import type { Lock } from './lock.ts';
import { listenOnOwnPort } from './port.ts';

const WATCH_EVERY_MS = 1000;
const STOP_TIMEOUT_MS = 20_000;
const LAST_ANSWERS_TIMEOUT_MS = 1000;

export interface StopOptions {
  endSessions: boolean;
  /** Another daemon may follow, so the requests of sessions with a domain policy or exposed ports wait for it. */
  holdGuards?: boolean;
  cause: string;
}

/** What the process asks of the daemon's parts. */
export interface Lifecycle {
  /** Picks up what was stored. Called once the API listens; does not wait for any browser. */
  start(): void | Promise<void>;
  /** Whether there is a client, a run, an extension, or a session on a reachable browser. */
  busy(): boolean;
  stop(options: StopOptions): void | Promise<void>;
}

/** All of the parts together. */
export interface DaemonLifecycle extends Omit<Lifecycle, 'stop'> {
  /** Resolves with notices of what it left undone or unguarded. */
  stop(options: StopOptions): Promise<string[]>;
  work(): Work;
  /** Resolves with notices of what it left undone. */
  endSessions(cause: string): Promise<string[]>;
}

interface ProcessParts {
  lock: Lock;
  foreground: boolean;
  home: Home;
  settings: Pick<Settings, 'host' | 'port' | 'idleExit'>;
  log: Logger;
  store: { close(): void };
  api: ApiServer;
  lifecycle: DaemonLifecycle;
}

/** The life of the process, from holding the lock to exiting. */
export class DaemonProcess {
  readonly #startedAt = new Date().toISOString();
  #usedAt = 0;
  #stopping: Promise<string[]> | null = null;

  constructor(private readonly parts: ProcessParts) {
    // Reading is not use, so that polling `status` does not keep a daemon alive.
    parts.api.app.addHook('onResponse', (request, _reply, next) => {
      if (request.method !== 'GET') this.#usedAt = performance.now();
      next();
    });
  }

  get #idleExit(): number {
    const { foreground, settings } = this.parts;
    return (foreground ? null : settings.idleExit) ?? Number.POSITIVE_INFINITY;
  }

  work(): Work {
    return this.parts.lifecycle.work();
  }

  info(): DaemonInfo {
    return {
      pid: process.pid,
      url: this.parts.api.url,
      version: VERSION,
      build: BUILD,
      apiVersion: API_VERSION,
      instanceId: this.parts.home.instanceId,
      startedAt: this.#startedAt,
      foreground: this.parts.foreground,
    };
  }

  async start(): Promise<DaemonInfo> {
    const { api, home, log, settings, lifecycle } = this.parts;
    // A client that knows the URL from before a restart must not be told that its session does not exist.
    const started = listenOnOwnPort(api, home, settings).then(() => lifecycle.start());
    api.holdUntil(started);
    try {
      await started;
      home.announce(this.info());
    } catch (thrown) {
      log.error({ err: thrown }, 'daemon could not start');
      await this.#release({ endSessions: false, cause: 'it could not start' });
      throw thrown;
    }
    // Staying in the folder of whoever started us would keep it from being unmounted or, on Windows, deleted.
    process.chdir(home.dir);
    this.#handleProcessEvents();
    this.#usedAt = performance.now();
    setInterval(() => this.#watch(), Math.min(WATCH_EVERY_MS, this.#idleExit / 4));
    log.info({ ...this.info(), host: settings.host, node: process.version }, 'daemon started');
    return this.info();
  }

  /** Resolves, with notices, when another daemon can start. The process exits once its last answers are out. */
  stop(options: StopOptions): Promise<string[]> {
    if (!this.#stopping) {
      this.#stopping = this.#release(options);
      this.#stopping.then(
        () => this.#exit(0),
        (thrown) => {
          this.parts.log.error({ err: thrown }, 'daemon did not stop cleanly');
          return this.#exit(1);
        },
      );
    }
    return this.#stopping;
  }

  async #release(options: StopOptions): Promise<string[]> {
    const { api, home, log, store, lock, lifecycle } = this.parts;
    log.info({ ...options, ...this.work() }, 'daemon stopping');
    api.close();
    if (lock.intact) home.withdraw();
    const notices: string[] = [];
    const stopParts = async (): Promise<void> => {
      if (options.endSessions) notices.push(...(await lifecycle.endSessions(options.cause)));
      notices.push(...(await lifecycle.stop(options)));
    };
    try {
      const fallback = (): void => log.warn('daemon gave up waiting for its parts to stop');
      await pTimeout(stopParts(), { milliseconds: STOP_TIMEOUT_MS, fallback });
      log.info('daemon stopped');
      return notices;
    } finally {
      store.close();
      lock.release();
    }
  }

  async #exit(code: number): Promise<never> {
    await pTimeout(this.parts.api.drain(), { milliseconds: LAST_ANSWERS_TIMEOUT_MS, message: false });
    process.exit(code);
  }

  #watch(): void {
    if (this.#stopping) return;
    const { api, home, log, lock, lifecycle } = this.parts;
    if (lifecycle.busy()) this.#usedAt = performance.now();
    if (!lock.intact) {
      void this.stop({ endSessions: false, cause: 'its state folder was removed' });
    } else if (api.openRequests === 0 && performance.now() - this.#usedAt >= this.#idleExit) {
      void this.stop({ endSessions: false, cause: `it was idle for ${formatDuration(this.#idleExit)}` });
    } else if (!existsSync(home.paths.daemonInfo)) {
      try {
        home.announce(this.info());
      } catch (thrown) {
        log.debug({ err: thrown }, 'daemon.json is missing and cannot be written');
      }
    }
  }

  #handleProcessEvents(): void {
    const { log } = this.parts;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      // A service manager restarts it so.
      process.on(
        signal,
        () => void this.stop({ endSessions: false, holdGuards: true, cause: `it received ${signal}` }),
      );
    }
    // A rejection is only logged, as exiting would drop every bridge. After an exception no state can be trusted.
    process.on('unhandledRejection', (thrown) => log.error({ err: thrown }, 'unhandled rejection'));
    process.on('uncaughtException', (thrown) => {
      log.fatal({ err: thrown }, 'daemon crashed');
      process.exit(1);
    });
  }
}
