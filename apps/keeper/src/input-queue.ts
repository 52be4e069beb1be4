import type { Clock } from '@tabhold/channel/clock';
import type { CommandHeader } from '@tabhold/protocol/keeper/contract';
import type { Attachment, LaneEnd } from './attachments.ts';

/** An input that the page has not taken for this long no longer holds up what is outside the tab. */
export const STALL_MS = 5000;

export interface RelayedCommand {
  lane: LaneEnd;
  session: Attachment | undefined;
  header: CommandHeader;
  text: string;
}

type State =
  | { name: 'idle' }
  | { name: 'gap'; cancel(): void }
  | { name: 'playing'; command: RelayedCommand; cancel(): void }
  | { name: 'stalled'; command: RelayedCommand };

export interface InputQueueOptions {
  clock: Clock;
  /** Says whether the command went to the browser. */
  run(command: RelayedCommand): boolean;
  /** A timer has moved the queue on. */
  changed(): void;
}

/** One tab's pipelined input, and the commands that came after it. Each input waits for the one before to finish. */
export class InputQueue {
  readonly #options: InputQueueOptions;
  #waiting: RelayedCommand[] = [];
  #size = 0;
  #state: State = { name: 'idle' };
  #lastPlayedAt = Number.NEGATIVE_INFINITY;

  constructor(options: InputQueueOptions) {
    this.#options = options;
  }

  get idle(): boolean {
    return this.#state.name === 'idle';
  }

  /** The length of the commands that wait. */
  get size(): number {
    return this.#size;
  }

  get playing(): RelayedCommand | null {
    return 'command' in this.#state ? this.#state.command : null;
  }

  /** The last of a lane's inputs that is still to finish. */
  lastInput(lane: LaneEnd): RelayedCommand | undefined {
    return [this.playing, ...this.#waiting].findLast(
      (command): command is RelayedCommand => command?.lane === lane && isInput(command),
    );
  }

  /** Whether a command is still to finish, and is expected to. */
  owes(command: RelayedCommand): boolean {
    return this.#state.name !== 'stalled' && (this.playing === command || this.#waiting.includes(command));
  }

  push(command: RelayedCommand): void {
    this.#waiting.push(command);
    this.#size += command.text.length;
    if (this.idle) this.advance();
  }

  /** Takes commands out before their turn. */
  remove(matches: (command: RelayedCommand) => boolean): RelayedCommand[] {
    const removed = this.#waiting.filter(matches);
    this.#waiting = this.#waiting.filter((command) => !matches(command));
    for (const { text } of removed) this.#size -= text.length;
    if (this.#state.name === 'gap') this.advance();
    return removed;
  }

  /** The input that was playing has finished: runs what can be run now. */
  advance(): void {
    const { clock, run, changed } = this.#options;
    if ('cancel' in this.#state) this.#state.cancel();
    this.#state = { name: 'idle' };
    for (let command = this.#waiting[0]; command; command = this.#waiting[0]) {
      const waitMs = this.#lastPlayedAt + (command.header.gapMs ?? 0) - clock.now();
      if (waitMs >= 1) {
        const cancel = clock.after(waitMs, () => {
          this.advance();
          changed();
        });
        this.#state = { name: 'gap', cancel };
        return;
      }
      this.#waiting.shift();
      this.#size -= command.text.length;
      if (run(command) && isInput(command)) {
        this.#play(command);
        return;
      }
    }
  }

  #play(command: RelayedCommand): void {
    const { clock, changed } = this.#options;
    this.#lastPlayedAt = clock.now();
    const cancel = clock.after(STALL_MS, () => {
      this.#state = { name: 'stalled', command };
      changed();
    });
    this.#state = { name: 'playing', command, cancel };
  }
}

export function isInput(command: RelayedCommand): boolean {
  return command.header.gapMs !== undefined && !command.header.awaited;
}
