import { systemClock } from '@tabhold/channel/clock';
import { ChannelDriver } from '@tabhold/channel/driver';
import { type KeeperPlan, LANE_LIMIT, outletName } from '@tabhold/protocol/keeper/contract';
import { Absence } from './absence.ts';
import type { Binding } from './binding.ts';
import { GuardSessions } from './guard-sessions.ts';
import { PublicPauses } from './public-pauses.ts';
import { Relay } from './relay.ts';
import { Sweeper } from './sweeper.ts';
import { Unclaimed } from './unclaimed.ts';

/** Small, so that another client's call is not long behind the start of a screenshot on a slow link. */
const INITIAL_WINDOW = 128 * 1024;
/** Over hours, every client of a chatty page would fill its lane, and together they would crash the keeper. */
const ABSENCE_BACKLOG = 4 * LANE_LIMIT;

/** The hidden page's end of the link. The daemon calls `greet` once on each socket, and `receive` with each packet. */
export class Keeper {
  readonly guards: GuardSessions;
  readonly #driver: ChannelDriver<boolean>;
  readonly #absence: Absence;
  /** Ends the daemon's latest call of `receive`, while that is still open. */
  #answer: ((packet: string | null) => void) | null = null;

  constructor(binding: Binding, plan: KeeperPlan, self: { contextId: string; sessionId: string }) {
    this.guards = new GuardSessions(binding);
    binding.onsend = (command) => this.guards.sending(command);
    const unclaimed = new Unclaimed(binding, (title) => Object.assign(document, { title }));
    const quit = (): void => {
      unclaimed.undo();
      this.guards.failSent();
      // The anchor takes this page, its context and all its CDP sessions with it.
      binding.post('Target.closeTarget', { targetId: plan.anchorId });
    };
    const pauses = new PublicPauses({
      browser: binding,
      isPublic: (sessionId) => relay.isPublic(sessionId),
      failSent: (sessionId) => this.guards.failSent(sessionId),
    });
    this.#absence = new Absence({
      clock: systemClock,
      limitMs: plan.absenceMs,
      lasts(): void {
        pauses.endAll();
        relay.shed(ABSENCE_BACKLOG);
      },
      ranOut: quit,
    });
    // A keeper that was never greeted holds nothing that is worth the wait.
    const ranOut = (): void => (this.#driver.epoch === 0 ? quit() : this.#absence.begin());
    this.#driver = new ChannelDriver({
      clock: systemClock,
      initialWindow: INITIAL_WINDOW,
      patience: { ms: plan.patienceMs, ranOut },
      deliver: (lane, text) => relay.fromDaemon(lane, text),
      dropped: (message) => relay.dropped(message),
    });
    const own = { anchorId: plan.anchorId, contextId: self.contextId, unclaimed };
    const relay: Relay = new Relay({ browser: binding, driver: this.#driver, ...own, clock: systemClock, quit });
    const sweeper = new Sweeper(() => binding.post('HeapProfiler.collectGarbage', {}, self.sessionId));
    binding.onmessage = (message, header) => {
      sweeper.count(message);
      this.guards.heard(message, header);
      relay.fromBrowser(message, header);
      pauses.heard(message, header);
      if (this.#absence.isOn) pauses.endAll();
    };
  }

  /** Moves to the daemon's new socket, unless a newer one got here first. Returns how many messages are owed to it. */
  greet(epoch: number, greeting: string): number {
    const outlet: (packet: string) => void = Reflect.get(globalThis, outletName(epoch));
    Reflect.deleteProperty(globalThis, outletName(epoch));
    const write = (packets: string[]): void => {
      // An answer leaves at the end of this task, so a packet written after it would overtake it.
      if (this.#answer && packets.length === 1) this.#answerWith(packets[0] as string);
      else for (const packet of packets) outlet(packet);
    };
    outlet(this.#driver.connect(epoch, write, greeting));
    this.#absence.end();
    this.#answerWith(null);
    return this.#driver.channel.undelivered;
  }

  /**
   * Chromium answers every call anyway, so the answer carries a packet: an ack, or the next thing that there is to
   * say. That spares a small command one of three messages on the websocket.
   */
  receive(packet: string): Promise<string | null> | null {
    if (!this.#driver.receive(packet)) return null;
    this.#absence.end();
    this.#answerWith(null);
    return new Promise((resolve) => {
      this.#answer = resolve;
    });
  }

  #answerWith(packet: string | null): void {
    this.#answer?.(packet);
    this.#answer = null;
  }
}
