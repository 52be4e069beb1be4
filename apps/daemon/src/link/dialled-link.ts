import { reconnectDelay } from '@tabhold/liveness/reconnect';
import type { CloseReport } from '@tabhold/protocol/api/events';
import type { LinkMode } from '@tabhold/protocol/api/status';
import { formatDuration } from '@tabhold/protocol/duration';
import { type ErrorCode, TabholdError } from '@tabhold/protocol/errors';
import { endsAttempt } from '../dial/attach/failures.ts';
import type { Route, Traffic, Wire } from '../dial/route.ts';
import { NO_TRAFFIC, trafficAfter } from '../dial/traffic.ts';
import { DirectLane } from './direct-lane.ts';
import { reachLeftovers, removeLeftovers } from './keeper/installation.ts';
import type { KeeperCarrier } from './keeper/keeper-carrier.ts';
import { limited } from './limited.ts';
import type {
  Attempt,
  BrowserEngines,
  Claims,
  Connected,
  Lane,
  LaneOptions,
  Link,
  LinkContext,
  LinkGuards,
} from './link.ts';
import { WEBSOCKET_ABILITIES } from './link.ts';
import { SecondPath } from './second-path.ts';

const REMOVE_AGAIN_MS = 5000;

/** Failures that only a person can mend. `not_cdp` is not one: a proxy may answer anything while its browser is away. */
const FINAL: ReadonlySet<ErrorCode> = new Set([
  'endpoint_forbidden',
  'browser_gone',
  'bad_endpoint',
  'bad_config',
  'no_chromium',
  'conflict',
  'usage',
  'unsupported',
]);

/**
 * A link over Chromium's own websocket. With a `carrier` that has a keeper, its lanes lead there. Otherwise it is
 * direct: they write straight to the socket, CDP state dies with that, and nothing resumes.
 */
export class DialledLink implements Link {
  readonly abilities = WEBSOCKET_ABILITIES;
  readonly guards: LinkGuards | undefined;
  readonly #second: SecondPath;
  #wire: Wire | null = null;
  /** The silent socket that `#wire` was dialled beside. It stays open until the keeper has answered on another. */
  #former: Wire | null = null;
  /** Ends the present attempt. */
  #attempt = new AbortController();
  #attemptedAt = Number.NEGATIVE_INFINITY;
  #nextRoute: Route | null = null;
  /** What earlier routes carried. */
  #earlier = NO_TRAFFIC;
  /** Counts the times that the link has been let go of, which tells a late step that it is late. */
  #endings = 0;

  constructor(
    private route: Route,
    private readonly context: LinkContext,
    private readonly carrier?: KeeperCarrier,
    beside?: LinkGuards['beside'],
  ) {
    this.#second = new SecondPath(context, {
      keeperId: () => carrier?.targetId,
      opened: (wire) => void this.#moveTo(wire),
      retry: () => {
        this.#attempt.abort(new TabholdError('browser_unavailable', "This machine's network changed meanwhile."));
        context.listener.retryNow();
      },
    });
    if (!carrier && !beside) return;
    this.guards = {
      wanted: false,
      beside,
      get inKeeper(): boolean {
        return carrier?.lanes !== undefined;
      },
      hold: () => {
        this.#second.stop();
        return carrier?.hold() ?? false;
      },
      inherit: async () => {
        const wire = this.#wire;
        const keepers = wire && (await reachLeftovers(wire, context, 'inherit'));
        if (keepers && wire.open) return keepers;
        throw new TabholdError('browser_unavailable', 'The link to the browser is down.');
      },
    };
  }

  get mode(): LinkMode {
    return this.carrier && !this.notice ? 'keeper' : 'direct';
  }

  get notice(): string | null {
    return this.carrier?.notice ?? null;
  }

  get stall(): string | null {
    return this.carrier?.stall ?? null;
  }

  get engines(): BrowserEngines | undefined {
    return this.carrier?.lanes?.engines;
  }

  identify(signal: AbortSignal): Promise<string | null> {
    return this.route.identify(signal);
  }

  reroute(route: Route): void {
    this.#nextRoute = route;
  }

  async connect(given: Attempt): Promise<Connected> {
    if (this.#nextRoute) {
      this.#earlier = this.traffic();
      this.route = this.#nextRoute;
      this.#nextRoute = null;
      this.#second.forget();
    }
    this.#attempt = new AbortController();
    this.#attemptedAt = performance.now();
    const attempt = { ...given, signal: AbortSignal.any([given.signal, this.#attempt.signal]) };
    try {
      const page = await this.#second.shortCut(attempt.signal);
      if (page) return await this.#connectWithin(page, attempt);
    } catch (error) {
      if (attempt.signal.aborted || endsAttempt(error)) throw error;
    }
    const wire = await this.route.dial(attempt);
    this.#second.learn(wire);
    return this.#connectWithin(wire, attempt);
  }

  async #connectWithin(wire: Wire, attempt: Attempt): Promise<Connected> {
    const giveUp = (): void => void wire.close('the attempt to connect was given up');
    attempt.signal.addEventListener('abort', giveUp);
    try {
      attempt.signal.throwIfAborted();
      return await this.#connectOver(wire, attempt);
    } catch (error) {
      this.#second.wasUseless(wire);
      giveUp();
      throw error;
    } finally {
      attempt.signal.removeEventListener('abort', giveUp);
    }
  }

  async #connectOver(wire: Wire, attempt: Attempt): Promise<Connected> {
    const { carrier, context, guards } = this;
    const lost = (cause: string): void => (this.#wire === wire ? void this.#lose(wire, cause) : attempt.lost?.(cause));
    const replayed = await carrier?.resume(wire, lost);
    if (!replayed) {
      await attempt.recognise(wire.guid, limited(wire, context.settings).call);
      attempt.signal.throwIfAborted();
      if (!(await carrier?.install(wire, attempt.signal, lost, guards?.wanted))) {
        // The endpoint has hung up on the keeper.
        if (carrier?.notice && !wire.open) return this.connect(attempt);
        if (guards?.beside && !guards.wanted) void removeLeftovers(wire, context);
        wire.onmessage = (data) => context.listener.message(data);
      }
    }
    if (!wire.open) {
      await (replayed ? carrier?.disconnect() : carrier?.remove(null));
      throw new TabholdError('browser_unavailable', 'The link to the browser ended as it was made.');
    }
    void this.#wire?.close('a newer connection took its place');
    this.#use(wire);
    return replayed ? { resumed: true, replayed } : { resumed: false };
  }

  retryDelay(failures: number, error: TabholdError | null): number | null {
    if (error && FINAL.has(error.code)) return null;
    const delay = reconnectDelay(failures, Math.random());
    // Where dialling costs nothing, the delay only spaces the attempts.
    return this.#second.isFree ? Math.max(0, delay - (performance.now() - this.#attemptedAt)) : delay;
  }

  openLane(options: LaneOptions): Lane {
    return this.carrier?.lanes?.open(options) ?? new DirectLane(this.#wire, this.context.listener);
  }

  claim(claims: Claims): void {
    this.carrier?.lanes?.claim(claims);
  }

  traffic(): Traffic {
    return trafficAfter(this.#earlier, this.route.traffic());
  }

  reset(): void {
    void this.#letGo('the link was reset');
  }

  async close({ release, cause }: { release: boolean; cause: string }): Promise<CloseReport | null> {
    this.#second.stop();
    if (this.#wire && this.guards?.wanted) await this.carrier?.retire(this.#wire);
    const wire = release && this.carrier?.lanes && this.#wire?.open ? this.#wire : null;
    const report = await this.#letGo(cause);
    // The keeper's own websocket ends with its page, which looks no different from a cut.
    if (wire && (wire.isPage || report?.initiator === 'network')) await this.#removeAgain(wire).catch(() => {});
    if (release) await this.route.release?.();
    return report;
  }

  /** The socket may have ended before the keeper was removed, which would then wait out its patience in a person's browser. */
  async #removeAgain({ guid }: Wire): Promise<void> {
    const signal = AbortSignal.timeout(REMOVE_AGAIN_MS);
    if (guid === null || (await this.route.identify(signal)) !== guid) return;
    const wire = await this.route.dial({ signal, waiting: () => {} });
    await removeLeftovers(wire, this.context).finally(() => wire.close('the keeper was removed'));
  }

  #use(wire: Wire): void {
    this.#wire = wire;
    this.#second.watch(wire, this.route.traffic().rttMs);
    wire.onclose = (report) => {
      if (this.#wire !== wire) return;
      if (this.#former && report.received) this.#second.wasRefused();
      if (this.#former?.open) return void this.#moveTo(this.#former);
      this.#wire = null;
      this.#former = null;
      this.#second.dropped();
      this.carrier?.disconnect();
      this.context.listener.dropped(report, this.carrier?.lanes !== undefined);
    };
  }

  /** Moves the keeper's channel to a socket that has opened beside a silent one, or back if that one came to nothing. */
  async #moveTo(wire: Wire): Promise<void> {
    const left = this.#wire as Wire;
    left.onmessage = () => {};
    if (this.#former) left.abandon('it stayed silent too');
    this.#former = wire === this.#former ? null : (this.#former ?? left);
    const since = (this.#former ?? wire).heardAt;
    this.carrier?.disconnect();
    this.#use(wire);

    // Until the keeper has answered on it, a page's websocket may lead anywhere, and its errors say nothing of the keeper.
    let isTrusted = !wire.isPage;
    const lost = (cause: string): void => void (isTrusted && this.#lose(wire, cause));
    const replayed = await this.carrier?.resume(wire, lost).catch(() => undefined);
    isTrusted = Boolean(replayed);
    if (this.#wire !== wire) return;
    if (replayed === null) return this.#lose(wire, 'the keeper is no longer there');
    if (!replayed) {
      this.#second.wasUseless(wire);
      if (wire.open) wire.abandon('the keeper did not answer on a second connection');
      return;
    }
    const silence = formatDuration(Math.max(0, Date.now() - since));
    const report = this.#former?.abandon(
      `no byte from the browser for ${silence}, and a new connection answered first`,
    );
    this.#former = null;
    if (report) this.context.listener.moved?.(report, since, replayed);
  }

  /** The browser has lost our CDP sessions, though this socket lives. */
  async #lose(wire: Wire, cause: string): Promise<void> {
    if (this.#wire !== wire) return;
    const endings = this.#endings + 1;
    const report = await this.#letGo(cause);
    if (report && this.#endings === endings)
      this.context.listener.dropped({ ...report, initiator: 'browser', cause }, false, cause);
  }

  async #letGo(cause: string): Promise<CloseReport | null> {
    const wire = this.#wire;
    this.#wire = null;
    this.#endings++;
    this.#second.stop();
    this.#former?.abandon(cause);
    this.#former = null;
    const wasOpen = wire?.open;
    await this.carrier?.remove(wire);
    const report = (await wire?.close(cause)) ?? null;
    // The keeper's own websocket ends with its page.
    return report && wasOpen && wire?.isPage ? { ...report, initiator: 'daemon', cause } : report;
  }
}
