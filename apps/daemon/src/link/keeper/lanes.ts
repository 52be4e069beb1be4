import { systemClock } from '@tabhold/channel/clock';
import { ChannelDriver } from '@tabhold/channel/driver';
import { CONTROL_LANE } from '@tabhold/channel/outbox';
import { WITHDRAWN } from '@tabhold/protocol/cdp/envelope';
import { type CommandHeader, decodeNote, encodeInstruction } from '@tabhold/protocol/keeper/contract';
import { answerLater } from '../answer-later.ts';
import type { Claims, Lane, LaneOptions, LinkListener } from '../link.ts';
import { KeeperHost } from './keeper-host.ts';
import { KeeperLane } from './keeper-lane.ts';

/** Takes the script that Playwright sends into each document in one flight. */
const INITIAL_WINDOW = 384 * 1024;

/** The daemon's end of the channel to one keeper. It outlives sockets, and ends with that keeper. */
export class KeeperLanes {
  /** A message's tag is the command to answer with an error if it is dropped. */
  readonly driver: ChannelDriver<CommandHeader | null>;
  readonly engines: KeeperHost;
  readonly #listener: LinkListener;
  readonly #laneById = new Map<number, KeeperLane>();
  #lastLaneId = CONTROL_LANE;
  #claimed = new Map<string, boolean>();

  constructor(listener: LinkListener, heartbeatMs: number, deadAfter: number) {
    this.#listener = listener;
    this.driver = new ChannelDriver({
      clock: systemClock,
      initialWindow: INITIAL_WINDOW,
      heartbeatMs,
      deliver: (lane, text) => this.#receive(lane, text),
      dropped: ({ tag }) => tag && answerLater(listener, tag, WITHDRAWN),
    });
    const codeLane = ++this.#lastLaneId;
    this.engines = new KeeperHost({
      deadAfter,
      instruct: (instruction) => this.driver.send(CONTROL_LANE, encodeInstruction(instruction), null),
      sendCode: (instruction, body) => this.driver.send(codeLane, encodeInstruction(instruction, body), null),
      find: (lane) => [...this.#laneById.values()].find((open) => open === lane),
    });
  }

  open(options: LaneOptions): Lane {
    const id = options.control ? CONTROL_LANE : ++this.#lastLaneId;
    const lane = new KeeperLane(id, options, this.driver, this.#listener);
    lane.onend = () => this.#laneById.delete(id);
    this.#laneById.set(id, lane);
    return lane;
  }

  claim({ tabs, contexts }: Claims): void {
    const claimed = new Map([...contexts, ...tabs.keys()].map((id) => [id, tabs.get(id)?.opened === true]));
    const added = [...claimed].filter(([id, opened]) => this.#claimed.get(id) !== opened);
    const removed = [...this.#claimed.keys()].filter((id) => !claimed.has(id));
    this.#claimed = claimed;
    if (added.length + removed.length === 0) return;
    this.driver.send(CONTROL_LANE, encodeInstruction({ type: 'claim', added, removed }), null);
  }

  /** The keeper is lost or given up. What was under way stays unanswered, since it may have run. */
  end(): void {
    this.driver.disconnect();
    this.engines.end();
    for (const lane of this.#laneById.values()) lane.end();
  }

  #receive(laneId: number, text: string): void {
    if (text.startsWith('{"id"')) this.engines.codes.noteUse();
    const reader = this.#laneById.get(laneId)?.reader;
    if (reader) return reader.hear(text);
    if (text.startsWith('{')) return this.#listener.message(Buffer.from(text, 'latin1'));
    const note = decodeNote(text);
    if (!note) this.#laneById.get(laneId)?.onengine?.(text);
    else if (note.type === 'engine' || note.type === 'pieceStored') this.engines.heed(note);
    else this.#laneById.get(note.lane)?.heed(note);
  }
}
