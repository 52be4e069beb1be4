import { reconnectDelay } from '@tabhold/liveness/reconnect';
import type { CloseReport } from '@tabhold/protocol/api/events';
import type { LinkMode } from '@tabhold/protocol/api/status';
import { type ErrorCode, TabholdError } from '@tabhold/protocol/errors';
import type { Route, Traffic, Wire } from '../dial/route.ts';
import { NO_TRAFFIC, trafficAfter } from '../dial/traffic.ts';
import { DirectLane } from './direct-lane.ts';
import { reachLeftovers, removeLeftovers } from './keeper/installation.ts';
import type { KeeperCarrier, KeeperContext } from './keeper/keeper-carrier.ts';
import { limited } from './limited.ts';
import type { Attempt, BrowserEngines, Claims, Connected, Lane, LaneOptions, Link, LinkGuards } from './link.ts';
import { WEBSOCKET_ABILITIES } from './link.ts';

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
  #wire: Wire | null = null;
  #nextRoute: Route | null = null;
  /** What earlier routes carried. */
  #earlier = NO_TRAFFIC;
  /** Counts the times that the link has been let go of, which tells a late step that it is late. */
  #endings = 0;

  constructor(
    private route: Route,
    private readonly context: KeeperContext,
    private readonly carrier?: KeeperCarrier,
    beside?: LinkGuards['beside'],
  ) {
    if (!carrier && !beside) return;
    this.guards = {
      wanted: false,
      beside,
      get inKeeper(): boolean {
        return carrier?.lanes !== undefined;
      },
      hold: () => carrier?.hold() ?? false,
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

  async connect(attempt: Attempt): Promise<Connected> {
    if (this.#nextRoute) {
      this.#earlier = this.traffic();
      this.route = this.#nextRoute;
      this.#nextRoute = null;
    }
    const wire = await this.route.dial(attempt);
    const giveUp = (): void => void wire.close('the attempt to connect was given up');
    attempt.signal.addEventListener('abort', giveUp);
    try {
      attempt.signal.throwIfAborted();
      return await this.connectOver(wire, attempt);
    } catch (error) {
      giveUp();
      throw error;
    } finally {
      attempt.signal.removeEventListener('abort', giveUp);
    }
  }

  /** The rest of `connect`, once there is a socket. */
  async connectOver(wire: Wire, attempt: Attempt): Promise<Connected> {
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
    this.#wire = wire;
    wire.onclose = (report) => {
      if (this.#wire !== wire) return;
      this.#wire = null;
      carrier?.disconnect();
      context.listener.dropped(report, carrier?.lanes !== undefined);
    };
    return replayed ? { resumed: true, replayed } : { resumed: false };
  }

  retryDelay(failures: number, error: TabholdError | null): number | null {
    return error && FINAL.has(error.code) ? null : reconnectDelay(failures, Math.random());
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
    if (this.#wire && this.guards?.wanted) await this.carrier?.retire(this.#wire);
    const report = await this.#letGo(cause);
    if (release) await this.route.release?.();
    return report;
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
    await this.carrier?.remove(wire);
    return wire ? wire.close(cause) : null;
  }
}
