import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { EngineCode } from '@tabhold/protocol/engine/host';
import type { Instruction } from '@tabhold/protocol/keeper/contract';
import type { CodeProgress } from '../link.ts';

/** A keeper holds this many scripts, of about 3 MB each. */
const MOST_CODES = 5;
const SMALLEST_PIECE = 2 * 1024;
const LARGEST_FLIGHT = 1024 * 1024;
/** How long the code may make the socket's queue, and so about how long other traffic waits for it. */
const TARGET_DELAY_MS = 40;

/** On a narrow link even one piece is a wait, so none is sent until clients have been idle for this long. */
const IDLE_MS = 1000;
const NARROW_FLIGHT = 32 * 1024;

const packedByCode = new WeakMap<EngineCode, Promise<string>>();

interface Transfer {
  hash: string;
  packed: string;
  sent: number;
  begunAt: number;
  stored: boolean;
  /** An engine waits for it, so it takes a full share of the link like any client's message. */
  urgent: boolean;
  done: Promise<void>;
  finish(): void;
}

/**
 * Sends engines' scripts to one keeper, behind all other traffic. What is in a socket cannot be overtaken, so only as
 * much is under way as meets no queue: the flight grows while pieces are confirmed promptly, and shrinks when not.
 */
export class CodeSender {
  /** Least recently used first. */
  readonly #transferByHash = new Map<string, Transfer>();
  readonly #underWay: { length: number; sentAt: number; urgent: boolean; completes: Transfer | null }[] = [];
  #flight = SMALLEST_PIECE;
  #baseRttMs = Number.POSITIVE_INFINITY;
  #metQueue = false;
  #usedAt = Number.NEGATIVE_INFINITY;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly write: (instruction: Instruction, body?: string) => void) {}

  /** Resolves when the keeper has it, or has ended. */
  send(code: EngineCode, { urgent }: { urgent: boolean }): Promise<void> {
    const transfer = this.#transferByHash.get(code.hash) ?? this.#begin(code);
    transfer.urgent ||= urgent;
    this.#transferByHash.delete(code.hash);
    this.#transferByHash.set(code.hash, transfer);
    const stored = [...this.#transferByHash.values()].filter(({ stored }) => stored);
    for (const { hash } of stored.slice(0, Math.max(0, this.#transferByHash.size - MOST_CODES))) {
      if (hash !== code.hash && this.#transferByHash.delete(hash)) this.write({ type: 'forgetCode', hash });
    }
    this.#pump();
    return transfer.done;
  }

  /** The keeper confirms each piece, in order. */
  pieceStored(): void {
    const piece = this.#underWay.shift();
    if (!piece) return;
    if (!piece.urgent) this.#adapt(piece.length, performance.now() - piece.sentAt);
    if (piece.completes) piece.completes.stored = true;
    piece.completes?.finish();
    this.#pump();
  }

  progress({ hash }: EngineCode): CodeProgress | null {
    const transfer = this.#transferByHash.get(hash);
    if (!transfer?.packed || transfer.stored) return null;
    const total = transfer.packed.length;
    const sent = Math.max(0, transfer.sent - this.#underWay.reduce((sum, { length }) => sum + length, 0));
    return { sent, total, leftMs: sent ? ((performance.now() - transfer.begunAt) * (total - sent)) / sent : null };
  }

  /** A client is using the link. */
  noteUse(): void {
    this.#usedAt = performance.now();
  }

  end(): void {
    clearTimeout(this.#idleTimer);
    for (const transfer of this.#transferByHash.values()) transfer.finish();
    this.#transferByHash.clear();
  }

  #adapt(length: number, rttMs: number): void {
    this.#baseRttMs = Math.min(this.#baseRttMs, rttMs);
    const slack = Math.max(-1, 1 - (rttMs - this.#baseRttMs) / TARGET_DELAY_MS);
    this.#metQueue ||= slack < 0;
    // By so much of itself in one round trip. News of a queue is a round trip late, so near one it grows with care.
    const growth = slack * (this.#metQueue ? 0.25 : 1);
    this.#flight = Math.max(SMALLEST_PIECE, Math.min(this.#flight + growth * length, LARGEST_FLIGHT));
  }

  #begin(code: EngineCode): Transfer {
    let finish = (): void => {};
    const done = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const transfer = {
      hash: code.hash,
      packed: '',
      sent: 0,
      begunAt: performance.now(),
      stored: false,
      urgent: false,
      done,
      finish,
    };
    const packing = packedByCode.get(code) ?? promisify(gzip)(code.text).then((bytes) => bytes.toString('base64'));
    packedByCode.set(code, packing);
    void packing.then((packed) => {
      transfer.packed = packed;
      this.#pump();
    });
    return transfer;
  }

  #pump(): void {
    let room = this.#flight - this.#underWay.reduce((sum, { length }) => sum + length, 0);
    const isNarrow = this.#metQueue && this.#flight < NARROW_FLIGHT && this.#baseRttMs > TARGET_DELAY_MS / 2;
    const idleInMs = this.#usedAt + IDLE_MS - performance.now();
    clearTimeout(this.#idleTimer);
    if (isNarrow && idleInMs > 0) {
      room = 0;
      if ([...this.#transferByHash.values()].some(({ stored }) => !stored))
        this.#idleTimer = setTimeout(() => this.#pump(), idleInMs);
    }
    for (const transfer of this.#transferByHash.values()) {
      const { hash, packed, urgent } = transfer;
      const size = urgent ? packed.length : Math.max(SMALLEST_PIECE, Math.floor(this.#flight / 8));
      while (transfer.sent < packed.length && (urgent || room >= size)) {
        const piece = packed.slice(transfer.sent, transfer.sent + size);
        transfer.sent += piece.length;
        room -= piece.length;
        const last = transfer.sent === packed.length;
        this.#underWay.push({
          length: piece.length,
          sentAt: performance.now(),
          urgent,
          completes: last ? transfer : null,
        });
        this.write({ type: 'code', hash, last }, piece);
      }
    }
  }
}
