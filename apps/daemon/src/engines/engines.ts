import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isLoopback } from '@tabhold/protocol/endpoint';
import type { EngineCode, EngineHost, Receiver } from '@tabhold/protocol/engine/host';
import type { EngineStart } from '@tabhold/protocol/engine/messages';
import { TabholdError } from '@tabhold/protocol/errors';
import { isExposed } from '@tabhold/protocol/exposure';
import type { ClientHandle } from '../browsers/broker-host.ts';
import { forNode } from '../dial/launch/proxy-url.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { forbiddenHost } from '../settings/domains.ts';
import type { PageSettings } from '../settings/values.ts';
import { Engine, type EngineInit } from './engine.ts';
import { findFfmpeg } from './find-ffmpeg.ts';
import { GuardedEngine } from './guard/guarded-engine.ts';
import { localHost } from './local-host.ts';
import { PlaywrightVersions } from './playwright-versions.ts';
import type { RequestRules } from './tasks/requests.ts';

/** Each takes tens of megabytes. Executors are not counted, as a session has only one. */
const MAX_CLIENT_ENGINES = 64;
const MAX_REPORTED_HOSTS = 100;

type Equipment = Pick<EngineInit, 'code' | 'signal' | 'tasks' | 'start'>;

export interface EngineRequest {
  role: 'client' | 'executor';
  /** As the client gives it. */
  version: string | undefined;
  /** The client is on another machine than the daemon. */
  isRemote: boolean;
  forTests: boolean;
  signal: AbortSignal;
}

/** Starts an engine for each client of Playwright's protocol. */
export class Engines {
  readonly versions: PlaywrightVersions;
  readonly #folder: string;
  readonly #policyOf: (session: Session) => PageSettings;
  #clients = 0;

  constructor(
    private readonly sessions: Sessions,
    stateFolder: string,
    policyOf: (session: Session) => PageSettings,
  ) {
    this.versions = new PlaywrightVersions(join(stateFolder, 'playwright'));
    this.#folder = join(stateFolder, 'engines');
    this.#policyOf = policyOf;
  }

  async start(): Promise<void> {
    this.sessions.on('created', this.#follow).all().forEach(this.#follow);
    // The files of the engines that a daemon was killed with.
    await rm(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  async ownCode(): Promise<EngineCode> {
    return (await this.versions.hosting()).code;
  }

  /** Resolves when it is known where the session's executor gets its engine. A local one loads while the executor does. */
  async expectExecutor(session: Session): Promise<void> {
    if ([...session.bridges].some(({ role }) => role === 'executor')) return;
    this.#sendCode(session, { urgent: true });
    if ((await hostFor(session, 'executor')) === localHost) localHost.warm(await this.ownCode());
  }

  /** The code sets out with a session's first tab. */
  async prepare(session: Session): Promise<void> {
    this.#sendCode(session);
  }

  /** Each keeper is sent our code from its start, so that a run seldom has to wait for it. */
  readonly #follow = (session: Session): void => {
    const send = (): void => this.#sendCode(session);
    session.on('state', send).on('options', send);
    send();
  };

  #sendCode({ browser, engine }: Session, how = { urgent: false }): void {
    const { engines } = browser.link;
    // A failure shows in `engines.state`.
    if (engines?.state === 'crossing' && engine.inUse === 'browser')
      this.ownCode()
        .then((code) => engines.prepare(code, how))
        .catch(() => {});
  }

  async connect(session: Session, receiver: Receiver, request: EngineRequest): Promise<Engine | GuardedEngine> {
    if (request.role !== 'client') return this.#start(session, receiver, request);
    if (this.#clients >= MAX_CLIENT_ENGINES) {
      const message = `The daemon already has ${MAX_CLIENT_ENGINES} clients of Playwright's protocol.`;
      throw new TabholdError('limit_reached', message, { fix: 'Close some, or use connectOverCDP.' });
    }
    this.#clients++;
    const starting = this.#start(session, receiver, request);
    const release = (): number => this.#clients--;
    starting.then(({ left }) => left).then(release, release);
    return starting;
  }

  async #start(
    session: Session,
    receiver: Receiver,
    { role, version, isRemote, forTests, signal }: EngineRequest,
  ): Promise<Engine | GuardedEngine> {
    const { code, ffmpegRevision } = await this.versions.hosting(await this.versions.serving(version, session.id));
    // Only now is it known what kind of link there is.
    const { userAgent } = (await session.ready(signal)).facts;
    const host = await hostFor(session, role);
    const { Tasks } = await import('./tasks/tasks.ts');
    const ffmpeg = findFfmpeg(ffmpegRevision);
    const rules = this.#rulesOf(session);
    const equip = async (as: EngineStart['role'], outsider: RequestRules['outsider']): Promise<Equipment> => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      const folder = await mkdtemp(join(this.#folder, `${session.id}-`));
      const tasks = new Tasks({ ...rules, outsider, folder, ffmpeg });
      const start = { role: as, folder: tasks.files.path, hasFfmpeg: ffmpeg !== undefined, forTests };
      return { code, signal, tasks, start };
    };
    const main = async (outsider: RequestRules['outsider']): Promise<EngineInit> => {
      const equipment = await equip(role, outsider);
      const downloadFolder = equipment.start.folder;
      const connect: EngineInit['connect'] = (cdpReceiver, mayName) =>
        session.connect(cdpReceiver, { downloadFolder, mayName, inKeeper: host !== localHost }, signal);
      return { ...equipment, host, connect, receiver };
    };

    const client = isRemote ? 'client' : undefined;
    if (host === localHost) return Engine.start(await main(client));
    const isOurBrowser = session.browser.record.source.kind === 'launched';
    return GuardedEngine.start(await main(client ?? (isOurBrowser ? undefined : 'batch')), {
      userAgent,
      startRequestEngine: async (ends) =>
        Engine.start({ ...(await equip('requests', client)), ...ends, host: localHost }),
    });
  }

  #rulesOf(session: Session): RequestRules {
    const { proxy } = session.options;
    return {
      // As in the browser, loopback is reached directly.
      proxyFor: (url) => (proxy && !isLoopback(new URL(url).hostname) ? forNode(proxy) : undefined),
      forbids: this.#gateOf(session),
      isExposed: (url) => isExposed(this.#policyOf(session).expose, url),
    };
  }

  #gateOf(session: Session): (url: string) => boolean {
    const reported = new Set<string>();
    return (url) => {
      const host = forbiddenHost(this.#policyOf(session), url);
      if (host === undefined) return false;
      if (!reported.has(host) && reported.size < MAX_REPORTED_HOSTS) {
        reported.add(host);
        session.report('request.blocked', { host });
      }
      return true;
    };
  }
}

/** In the browser wherever that can be, and else beside the daemon. A session's `engine` is a choice for its scripts only. */
async function hostFor({ browser, options }: Session, role: EngineRequest['role']): Promise<EngineHost<ClientHandle>> {
  if (role === 'executor' && options.engine === 'local') return localHost;
  const { engines } = browser.link;
  return (
    engines?.check().then(
      () => engines,
      () => localHost,
    ) ?? localHost
  );
}
