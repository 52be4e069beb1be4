import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import type { LookoutOrders, Sighting } from './lookout.ts';
import type { Address, CdpSession, Client, Command, Next, Session } from './state.ts';

/** All that a broker does to the world. Where it hands over a `Next`, the host calls it when the work is done. */
export interface Effects {
  now(): number;
  roundTripMs(): number;
  /** Asks for a `tick` no later than this. */
  wakeAt(time: number): void;

  openLane(lane: number, options: { pipelineInput: boolean }): void;
  send(to: Address, command: { id: number; method: string; data: Uint8Array; clientId?: number }): void;
  /** Drops what has not reached the browser. The link answers each of those commands with an error. */
  withdraw(lane: number): void;
  /** Goes on once the lane's pipelined input has been played. */
  drain(lane: number, next: Next): void;
  closeLane(lane: number): void;
  claimsChanged(): void;

  deliver(client: Client, message: Uint8Array | string): void;
  /** Closes the client's connection, after which it has to `leave`. */
  end(client: Client, why: CloseReason): void;

  /** Comes before any client hears of the tab. */
  tabBound(session: Session, info: TargetInfo, opened: boolean): void;
  tabChanged(session: Session, info: TargetInfo): void;
  tabGone(session: Session, targetId: string, cause: string): void;
  /** Whether the session's new tabs are to be made blank, and given their URL by `loadTab`. */
  loadsTabs(session: Session): boolean;
  loadTab(session: Session, targetId: string, url: string, next: Next): void;
  /** Records something that went wrong for a session and has no command to fail. */
  report(session: Session, type: string, cause: string): void;

  /** Null if the session wants no lookout on its tabs. */
  lookoutFor(session: Session, targetId: string): (LookoutOrders & { inKeeper: boolean; shared: boolean }) | null;
  sighted(session: Session, targetId: string, sighting: Sighting): void;
  /** Each command of a client, while it still has its params, and then its one answer. */
  asked(command: Command): void;
  answered(command: Command, answer: Uint8Array | string): void;

  /** An event that is for no client: a monitor's, or one of no use to the broker. */
  event(message: BrowserMessage): void;
  cdpSessionClosed(cdp: CdpSession): void;
  contextDisposed(contextId: string): void;
  /** A fault in tabhold. The broker has ended the client that it hit, if any. */
  fault(thrown: unknown): void;
}
