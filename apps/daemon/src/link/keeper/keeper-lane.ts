import { systemClock } from '@tabhold/channel/clock';
import type { ChannelDriver } from '@tabhold/channel/driver';
import {
  type CommandHeader,
  encodeInstruction,
  type Instruction,
  LANE_LIMIT,
  type Note,
} from '@tabhold/protocol/keeper/contract';
import { type Account, Reader } from '@tabhold/read-ahead/reader';
import { answerLater, LINK_DOWN } from '../answer-later.ts';
import type { Command, Lane, LaneOptions, LinkListener } from '../link.ts';

/** Their replies say nothing but "done". */
const PIPELINED = new Set([
  'Input.dispatchKeyEvent',
  'Input.dispatchMouseEvent',
  'Input.insertText',
  'Input.imeSetComposition',
]);
/** These may start a navigation, for which a client may look only for a moment after their reply. */
const AWAITED = /"type":\s*"mouseReleased"|"key":\s*"Enter"/;
/** A longer pause is no part of a gesture, and keeping it would carry an outage's delay forward for ever. */
const LONGEST_GAP_MS = 5000;

export class KeeperLane implements Lane {
  readonly runsChains = true;
  onend: () => void = () => {};
  /** Set if the lane's client is an engine in the keeper: takes each of its messages. */
  onengine: ((text: string) => void) | undefined;
  /** Set if the lane reads ahead: takes each of its messages. */
  reader: Reader | undefined;
  readonly #id: number;
  readonly #options: LaneOptions;
  readonly #driver: ChannelDriver<CommandHeader | null>;
  readonly #listener: LinkListener;
  readonly #drainByTicket = new Map<number, () => void>();
  /** CDP sessions whose next input has to be sent in the usual way, so that it can be told of a failure. */
  readonly #failedSessions = new Set<string | undefined>();
  #lastTicket = 0;
  /** When the last command was sent, if it was pipelined. A pause after any other is the link's, not the client's. */
  #lastInputAt: number | null = null;
  #open = true;

  constructor(id: number, options: LaneOptions, driver: ChannelDriver<CommandHeader | null>, listener: LinkListener) {
    this.#id = id;
    this.#options = options;
    this.#driver = driver;
    this.#listener = listener;
  }

  readAhead(account: Account): void {
    this.reader = new Reader(account, {
      clock: systemClock,
      deliver: (message) => this.#listener.message(Buffer.from(message, 'latin1')),
      release: (sessionId, objectId) => this.instruct({ type: 'release', sessionId, objectId }),
    });
  }

  send(command: Command): void {
    const { id, method, sessionId, data, clientId } = command;
    const header: CommandHeader = { type: 'command', id, method, sessionId };
    if (!this.#open) return answerLater(this.#listener, header, LINK_DOWN);
    const played = this.#options.pipelineInput && PIPELINED.has(method) && !this.#failedSessions.delete(sessionId);
    if (played && AWAITED.test(data.toString())) header.awaited = true;
    const pipelined = played && !header.awaited;
    const ahead = this.reader?.ask(command, pipelined);
    if (ahead === 'served') return;
    const now = performance.now();
    if (played) header.gapMs = Math.min(Math.round(now - (this.#lastInputAt ?? now)), LONGEST_GAP_MS);
    if (pipelined) answerLater(this.#listener, header);
    this.#lastInputAt = pipelined ? now : null;
    if (this.#options.pipelineInput && !pipelined && clientId === undefined) header.unheeded = true;
    if (this.onengine) header.clientId = clientId;
    this.instruct({ ...header, ahead }, data.toString(), pipelined ? null : header);
  }

  /** `unanswered` gets an error if the instruction is withdrawn. */
  instruct(instruction: Instruction, body?: string, unanswered: CommandHeader | null = null): void {
    if (!this.#open) return;
    this.#driver.send(this.#id, encodeInstruction(instruction, body), unanswered);
    if (this.#driver.channel.backlog(this.#id) > LANE_LIMIT) this.#overflow();
  }

  withdraw(): void {
    if (!this.#open) return;
    this.#driver.channel.withdraw(this.#id);
    this.reader?.discard();
    // Only pipelined input makes the keeper hold commands back.
    if (this.#options.pipelineInput) this.instruct({ type: 'withdraw' });
    this.#endDrains();
  }

  drain(): Promise<void> {
    if (!this.#open || !this.#options.pipelineInput) return Promise.resolve();
    const ticket = ++this.#lastTicket;
    this.instruct({ type: 'drain', ticket });
    return new Promise((resolve) => this.#drainByTicket.set(ticket, resolve));
  }

  close(): void {
    if (!this.#open) return;
    this.#driver.channel.withdraw(this.#id);
    this.instruct({ type: 'close' });
    this.end();
  }

  heed(note: Note): void {
    if (note.type === 'overflowed') this.#overflow();
    else if (note.type === 'inputFailed') this.#failedSessions.add(note.sessionId);
    else if (note.type === 'spoilt') this.reader?.discard(note.triggerId);
    else if (note.type === 'drained') this.#endDrains([note.ticket]);
  }

  /** Takes no more commands, and tells the keeper nothing. */
  end(): void {
    this.#open = false;
    this.reader?.discard();
    this.#endDrains();
    this.onend();
  }

  #overflow(): void {
    this.close();
    this.#options.overflowed();
  }

  #endDrains(tickets: Iterable<number> = this.#drainByTicket.keys()): void {
    for (const ticket of tickets) {
      this.#drainByTicket.get(ticket)?.();
      this.#drainByTicket.delete(ticket);
    }
  }
}
