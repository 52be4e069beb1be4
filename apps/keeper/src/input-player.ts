import type { Clock } from '@tabhold/channel/clock';
import { type CdpFailure, WITHDRAWN } from '@tabhold/protocol/cdp/envelope';
import { UNBLOCKING } from '@tabhold/protocol/cdp/methods';
import { LANE_LIMIT } from '@tabhold/protocol/keeper/contract';
import type { Attachment, LaneEnd } from './attachments.ts';
import { InputQueue, isInput, type RelayedCommand } from './input-queue.ts';

/** Clients ignore how these end, so a failure reported on one of them would be lost. */
const UNHEEDED = new Set([
  'Runtime.releaseObject',
  'Runtime.releaseObjectGroup',
  'Runtime.runIfWaitingForDebugger',
  'Page.screencastFrameAck',
]);

export interface InputPlayerOptions {
  clock: Clock;
  run(command: RelayedCommand): void;
  /** Answers a command with an error instead of running it. */
  refuse(command: RelayedCommand, message: CdpFailure | string): void;
  /** An input failed after the daemon had answered it. */
  failed(lane: LaneEnd, sessionId: string): void;
  /** Nothing slows a client whose input is answered at once, so a page may fall behind it without end. */
  overflowed(lane: LaneEnd): void;
}

/** What is outside any tab and waits for a lane's input: a browser-level command, or a drain. */
interface Follower {
  lane: LaneEnd;
  inputs: [InputQueue, RelayedCommand][];
  command: RelayedCommand | null;
  proceed(): void;
}

/** Decides when each command runs. Without pipelined input, that is at once. */
export class InputPlayer {
  readonly #options: InputPlayerOptions;
  readonly #queueByTab = new Map<string, InputQueue>();
  readonly #failureBySession = new WeakMap<Attachment, string>();
  readonly #inDebugger = new WeakSet<Attachment>();
  #followers: Follower[] = [];

  constructor(options: InputPlayerOptions) {
    this.#options = options;
  }

  submit(command: RelayedCommand): void {
    const { session, lane, header } = command;
    const tab = session?.top?.targetId;
    if (!session || tab === undefined) {
      // Input for a session that has ended has nowhere to go, and its client is told of that end.
      if (!isInput(command)) this.#follow(lane, command, () => this.#options.run(command));
    } else if (isInput(command)) {
      const queue = this.#queueOf(tab);
      if (queue.size > LANE_LIMIT) this.#options.overflowed(lane);
      else queue.push(command);
    } else if (
      !header.awaited &&
      (UNBLOCKING.has(header.method) || session.starting || this.#inDebugger.has(session))
    ) {
      this.#options.run(command);
    } else {
      const queue = this.#queueByTab.get(tab);
      if (queue) queue.push(command);
      else this.#run(command);
    }
  }

  drain(lane: LaneEnd, drained: () => void): void {
    this.#follow(lane, null, drained);
  }

  withdraw(lane: LaneEnd): void {
    const held = this.#followers.filter((follower) => follower.lane === lane).flatMap(({ command }) => command ?? []);
    this.#followers = this.#followers.filter((follower) => follower.lane !== lane);
    const queued = [...this.#queueByTab.values()].flatMap((queue) => queue.remove((command) => command.lane === lane));
    for (const command of [...queued, ...held]) if (!isInput(command)) this.#options.refuse(command, WITHDRAWN);
  }

  /** Says whether this is the reply to a pipelined input, which its client has had already. */
  takeReply(id: number, reply: string): boolean {
    for (const queue of this.#queueByTab.values()) {
      const command = queue.playing;
      if (command?.header.id !== id) continue;
      const { error } = JSON.parse(reply) as { error?: CdpFailure };
      if (error && command.session) {
        const failure = `An earlier ${command.header.method} failed: ${error.message}. It was pipelined; no input after it was played, and this command was not run`;
        this.#failureBySession.set(command.session, failure);
        this.#options.failed(command.lane, command.session.id);
      }
      queue.advance();
      this.#wakeFollowers();
      return true;
    }
    return false;
  }

  /** An input's handler may stop at a breakpoint, and then its client has to be able to look around and go on. */
  observe(session: Attachment, event: string): void {
    if (event === 'Debugger.paused') this.#inDebugger.add(session);
    if (event === 'Debugger.resumed') this.#inDebugger.delete(session);
  }

  ended(session: Attachment): void {
    const tab = session.top?.targetId ?? '';
    const queue = this.#queueByTab.get(tab);
    if (!queue) return;
    // Chromium refuses the other commands in its own words.
    for (const command of queue.remove((each) => each.session === session))
      if (!isInput(command)) this.#options.run(command);
    if (queue.playing?.session === session) queue.advance();
    this.#wakeFollowers();
    if (queue.idle) this.#queueByTab.delete(tab);
  }

  #queueOf(tab: string): InputQueue {
    const queue =
      this.#queueByTab.get(tab) ??
      new InputQueue({
        clock: this.#options.clock,
        run: (command) => this.#run(command),
        changed: () => this.#wakeFollowers(),
      });
    this.#queueByTab.set(tab, queue);
    return queue;
  }

  /** After a pipelined input has failed, nothing runs on its CDP session until the client has been told. */
  #run(command: RelayedCommand): boolean {
    const { session, header } = command;
    const failure = session && this.#failureBySession.get(session);
    if (!failure || header.unheeded || UNHEEDED.has(header.method)) {
      this.#options.run(command);
      return true;
    }
    if (!isInput(command)) {
      this.#failureBySession.delete(session);
      this.#options.refuse(command, failure);
    }
    return false;
  }

  #follow(lane: LaneEnd, command: RelayedCommand | null, proceed: () => void): void {
    const inputs: Follower['inputs'] = [];
    for (const queue of this.#queueByTab.values()) {
      const input = queue.lastInput(lane);
      if (input) inputs.push([queue, input]);
    }
    this.#followers.push({ lane, inputs, command, proceed });
    this.#wakeFollowers();
  }

  #wakeFollowers(): void {
    for (const follower of this.#followers.splice(0)) {
      if (follower.inputs.some(([queue, input]) => queue.owes(input))) this.#followers.push(follower);
      else follower.proceed();
    }
  }
}
