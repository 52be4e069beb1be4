import { TabholdError } from '@tabhold/protocol/errors';
import type { KeeperAddress } from '@tabhold/protocol/keeper/contract';
import type { Wire } from '../../dial/route.ts';
import type { LinkContext, Replayed } from '../link.ts';
import { connectKeeper } from './connection.ts';
import { InheritedKeeper } from './inherited-keeper.ts';
import { Installation, removeLeftovers } from './installation.ts';
import { KeeperLanes } from './lanes.ts';
import type { KeeperWatch } from './watch.ts';

const POLICY_VIOLATION = 1008;

interface Keeper {
  installation: Installation;
  address: KeeperAddress;
  lanes: KeeperLanes;
  /** While it has a socket. */
  watch?: KeeperWatch;
}

/** Why there is no keeper. A provider may refuse by silence, so a step that is unanswered twice counts as refused. */
interface Obstacle {
  kind: 'refused' | 'unanswered' | 'closed';
  why: string;
}

export type KeeperContext = Pick<LinkContext, 'settings' | 'home' | 'log' | 'listener'>;

/** Told that the keeper has ended or hung while its socket lives. */
type Lost = (cause: string) => void;

/**
 * Keeps a link's CDP sessions in a keeper inside the browser, so that a new socket carries on where one ended. The
 * sockets are the link's. With `fallback`, it steps aside where no keeper can run.
 */
export class KeeperCarrier {
  #keeper: Keeper | null = null;
  #obstacle: Obstacle | null = null;
  /** This browser has run a keeper, and has not failed to since. */
  #proven = false;
  #held = false;
  /** Of the latest `resume`, which must change nothing once its socket has been left. */
  #resuming = new AbortController();

  constructor(
    private readonly context: KeeperContext,
    private readonly options: { fallback: boolean },
  ) {}

  /** While there is a keeper, with a socket or without. */
  get lanes(): KeeperLanes | undefined {
    return this.#keeper?.lanes;
  }

  /** Of the keeper's page. */
  get targetId(): string | undefined {
    return this.#keeper?.address.targetId;
  }

  get notice(): string | null {
    if (!this.#obstacle) return null;
    return `The keeper cannot run in this browser (${this.#obstacle.why}), so the link is direct: a drop will close its clients' connections.`;
  }

  get stall(): string | null {
    return this.#keeper?.watch?.stall ?? null;
  }

  /**
   * Null if there is no keeper to go back to, which only a browser's websocket can tell. Looking for one by its id changes
   * nothing in another browser.
   */
  async resume(wire: Wire, lost: Lost): Promise<Replayed | null> {
    if (!this.#keeper) return null;
    this.#resuming = new AbortController();
    const { signal } = this.#resuming;
    try {
      return await this.#connectTo(this.#keeper, wire, lost, signal);
    } catch (error) {
      if (!wire.open || wire.isPage || signal.aborted) throw error;
      this.context.log.info({ cause: (error as Error).message }, 'the keeper is no longer there');
      await this.remove(null);
      return null;
    }
  }

  /** Starts a keeper. False if the link has to do without, in which case the endpoint may have closed the socket. */
  async install(wire: Wire, signal: AbortSignal, lost: Lost, spareGuards = false): Promise<boolean> {
    if (this.#obstacle && this.#obstacle.kind !== 'closed') {
      if (!spareGuards) void removeLeftovers(wire, this.context);
      return false;
    }
    let obstacle = await this.#tryInstall(wire, lost, spareGuards);
    // On the same socket: at some providers, dialling again starts another browser.
    if (obstacle && obstacle.kind !== 'refused') obstacle = await this.#tryInstall(wire, lost, spareGuards);
    if (obstacle) {
      signal.throwIfAborted();
      this.#checkFallback(obstacle);
    }
    this.#obstacle = obstacle;
    this.#proven = !obstacle;
    return !obstacle;
  }

  /** Its socket has ended, or is being left. Its lanes go on taking commands. */
  disconnect(): void {
    this.#resuming.abort();
    this.#keeper?.watch?.stop();
    this.#keeper?.lanes.driver.disconnect();
  }

  /** Ends the lanes, so that the keeper does not hear its clients leave. Says whether there is one. */
  hold(): boolean {
    this.#held = true;
    this.disconnect();
    this.#keeper?.lanes.end();
    return this.#keeper !== null;
  }

  /** Before the removal of a keeper with guards: it fails the requests that the daemon has sent. A held one then stays. */
  async retire(wire: Wire): Promise<void> {
    const keeper = this.#keeper;
    if (!keeper) return;
    const guards = await InheritedKeeper.reach(wire, keeper.address.targetId, 'retire', async () => {}).catch(
      () => null,
    );
    if (guards && this.#held) await this.remove(null);
  }

  /** Ends the lanes, and with a socket takes the keeper out of the browser. */
  async remove(wire: Wire | null): Promise<void> {
    const keeper = this.#keeper;
    this.disconnect();
    this.#keeper = null;
    keeper?.lanes.end();
    await keeper?.installation.remove(wire);
  }

  /** Throws if the failure only says that the link broke. */
  async #tryInstall(wire: Wire, lost: Lost, spareGuards: boolean): Promise<Obstacle | null> {
    const installation = new Installation(this.context);
    try {
      const address = await installation.start(wire, spareGuards);
      const lanes = new KeeperLanes(this.context.listener, installation.heartbeatMs, this.context.settings.deadAfter);
      await this.#connectTo({ installation, address, lanes }, wire, lost);
      return null;
    } catch (error) {
      const closed = await installation.wasClosed(wire);
      await installation.remove(wire);
      if (!wire.open) {
        const { received } = await wire.close('the keeper could not be started');
        if (received?.code !== POLICY_VIOLATION) throw error;
        return { kind: 'refused', why: `the endpoint closed the websocket with code ${received.code}` };
      }
      if (closed) return { kind: 'closed', why: 'its tab was closed' };
      const why = (error as Error).message.replace(/\.$/, '');
      return { kind: TabholdError.from(error).code === 'endpoint_not_ready' ? 'unanswered' : 'refused', why };
    }
  }

  async #connectTo(keeper: Keeper, wire: Wire, lost: Lost, signal?: AbortSignal): Promise<Replayed> {
    const { driver } = keeper.lanes;
    const ended: Lost = (cause) => this.#keeper === keeper && lost(cause);
    try {
      const { replayed, watch } = await connectKeeper(
        wire,
        keeper.address,
        driver,
        this.context.settings,
        ended,
        signal,
      );
      keeper.watch = watch;
      this.#keeper = keeper;
      return replayed;
    } catch (error) {
      if (signal?.aborted) throw error;
      driver.disconnect();
      keeper.watch?.stop();
      wire.onmessage = () => {};
      throw error;
    }
  }

  #checkFallback({ why }: Obstacle): void {
    // More likely the browser is exiting than that it has changed its mind.
    if (this.#proven) {
      this.#proven = false;
      throw new TabholdError('endpoint_not_ready', `The keeper could not be started again: ${why}.`);
    }
    if (!this.options.fallback) {
      throw new TabholdError('unsupported', `The keeper cannot run in this browser: ${why}.`, {
        fix: "Use `--link direct`, on which a drop closes the clients' connections.",
      });
    }
  }
}
