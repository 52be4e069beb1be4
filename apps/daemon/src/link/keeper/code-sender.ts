import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { SendWindow } from '@tabhold/channel/window';
import type { EngineCode } from '@tabhold/protocol/engine/host';
import type { Instruction } from '@tabhold/protocol/keeper/contract';
import type { CodeProgress } from '../link.ts';

/** A keeper holds this many scripts, of about 3 MB each. */
const MOST_CODES = 5;
const SMALLEST_PIECE = 2 * 1024;
/** Progress is known piece by piece. */
const LARGEST_PIECE = 16 * 1024;
const BACKGROUND = { initial: SMALLEST_PIECE, smallest: SMALLEST_PIECE, largest: 2 ** 20, targetDelayMs: 40 };

/** On a narrow link even one piece is a wait, so none is sent until clients have been idle for this long. */
const IDLE_MS = 1000;
const NARROW_PER_MS = 100;

interface Transfer {
  hash: string;
  /** Empty until it has been packed. */
  packed: string;
  sent: number;
  stored: number;
  /** An engine waits for it, so it takes a full share of the link like any client's message. */
  urgent: boolean;
  done: Promise<void>;
  finish(): void;
}

interface Piece {
  transfer: Transfer;
  length: number;
  sentAt: number;
  /** How much was under way once it had been sent. */
  flight: number;
}

/**
 * Sends engines' scripts to one keeper. What is in a socket cannot be overtaken, so until an engine waits for one, it
 * goes through a window of its own that keeps the socket's queue far shorter than the channel's does.
 */
export class CodeSender {
  /** Least recently used first. */
  readonly #transferByHash = new Map<string, Transfer>();
  readonly #underWay: Piece[] = [];
  readonly #window = new SendWindow(BACKGROUND);
  #flight = 0;
  /** The speed at which the latest piece and those before it crossed. */
  #perMs: number | undefined;
  #usedAt = Number.NEGATIVE_INFINITY;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly write: (instruction: Instruction, body?: string) => void) {}

  /** Resolves when the keeper has it, or has ended. */
  send(code: EngineCode, { urgent }: { urgent: boolean }): Promise<void> {
    const transfer = this.#transferByHash.get(code.hash) ?? this.#begin(code);
    transfer.urgent ||= urgent;
    this.#transferByHash.delete(code.hash);
    this.#transferByHash.set(code.hash, transfer);
    const stored = [...this.#transferByHash.values()].filter(isStored);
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
    const { transfer, length, sentAt, flight } = piece;
    const rttMs = performance.now() - sentAt;
    this.#flight -= length;
    if (flight >= SMALLEST_PIECE) this.#perMs = flight / Math.max(rttMs, 1);
    if (!transfer.urgent) this.#window.acknowledged(flight, rttMs);
    transfer.stored += length;
    if (isStored(transfer)) transfer.finish();
    this.#pump();
  }

  progress({ hash }: EngineCode): CodeProgress | null {
    const transfer = this.#transferByHash.get(hash);
    if (!transfer?.packed || isStored(transfer)) return null;
    const { stored, packed } = transfer;
    const leftMs = this.#perMs ? Math.round((packed.length - stored) / this.#perMs) : null;
    return { sent: bytesIn(stored), total: bytesIn(packed.length), leftMs };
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

  #begin({ hash, text }: EngineCode): Transfer {
    let finish = (): void => {};
    const done = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const transfer = { hash, packed: '', sent: 0, stored: 0, urgent: false, done, finish };
    void promisify(gzip)(text).then((bytes) => {
      transfer.packed = bytes.toString('base64');
      this.#pump();
    });
    return transfer;
  }

  #pump(): void {
    const { size, isFull } = this.#window;
    const idleInMs = this.#usedAt + IDLE_MS - performance.now();
    const standsAside = isFull && (this.#perMs ?? 0) < NARROW_PER_MS && idleInMs > 0;
    const share = Math.max(SMALLEST_PIECE, Math.min(Math.floor(size / 8), LARGEST_PIECE));
    clearTimeout(this.#idleTimer);
    for (const transfer of this.#transferByHash.values()) {
      const { hash, packed, urgent } = transfer;
      while (transfer.sent < packed.length && (urgent || (!standsAside && this.#flight < size))) {
        const piece = packed.slice(transfer.sent, transfer.sent + (urgent ? LARGEST_PIECE : share));
        transfer.sent += piece.length;
        this.#flight += piece.length;
        this.#underWay.push({ transfer, length: piece.length, sentAt: performance.now(), flight: this.#flight });
        this.write({ type: 'code', hash, last: transfer.sent === packed.length }, piece);
      }
    }
    if (standsAside && ![...this.#transferByHash.values()].every(isStored)) {
      this.#idleTimer = setTimeout(() => this.#pump(), idleInMs);
    }
  }
}

function isStored({ packed, stored }: Transfer): boolean {
  return stored > 0 && stored === packed.length;
}

/** The socket's compression takes back what base64 adds. */
function bytesIn(base64Length: number): number {
  return Math.round(base64Length * 0.75);
}
