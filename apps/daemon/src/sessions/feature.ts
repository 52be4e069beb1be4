import type { CreatedSession, NewSession } from '@tabhold/protocol/api/sessions';
import type { TabGate } from '../browsers/broker-host.ts';
import type { Witness } from '../browsers/witness.ts';
import type { Session } from './session.ts';

/** What whoever made or reused a session is told. */
export type Report = Pick<CreatedSession, 'loaded' | 'notices'>;

/** A feature's part in the life of sessions. Features are asked in the order of the list in `daemon.ts`. */
export interface SessionFeature {
  /** Throws if the request is wrong, before any browser is started or billed for it. */
  check?(request: NewSession): void;
  /** Just before a new session's first tab is asked for. What it sends crosses the link with that. */
  beginning?(session: Session, request: NewSession): void;
  /** Part of making a session: if it throws, there is none. */
  creating?(session: Session, request: NewSession): Promise<Report | undefined> | Promise<void>;
  /** `--reuse` has found this session. If it throws, the request fails and the session stays. */
  reusing?(session: Session, request: NewSession, signal: AbortSignal): Promise<Report | undefined> | Promise<void>;
  /** Awaited before each bridge is let in, each tab is opened, and the tabs of a restore are loaded. */
  prepare?(session: Session): Promise<void>;
  /** Asked before each new tab. With a gate, the tab is made blank, and given its URL once every gate has let it. */
  tabGate?(session: Session): TabGate | undefined;
  /** Who is told what the session's clients and tabs do. */
  witness?(session: Session): Witness | undefined;
}
