import type { NewSession } from '@tabhold/protocol/api/sessions';
import type { ReadAheadView } from '@tabhold/protocol/api/status';
import type { Account } from '@tabhold/read-ahead/reader';
import type { Logger } from 'pino';
import type { SessionFeature } from '../sessions/feature.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { HabitsFile } from './habits-file.ts';

/** Turns read-ahead on for the CDP clients of each session. All of them learn into one set of habits. */
export class ReadAhead implements SessionFeature {
  readonly #file: HabitsFile;
  readonly #accounts = new WeakMap<Session, Account>();

  constructor(
    private readonly sessions: Sessions,
    stateFolder: string,
    log: Logger,
  ) {
    this.#file = new HabitsFile(stateFolder, log);
  }

  start(): void {
    this.sessions.on('created', this.#follow).all().forEach(this.#follow);
  }

  stop(): void {
    this.#file.save();
  }

  async creating(session: Session, { readAhead }: NewSession): Promise<void> {
    if (readAhead) session.update({ options: { ...session.options, readAhead } });
  }

  /** It holds for the clients that connect from now on. */
  reusing(session: Session, request: NewSession): Promise<void> {
    return this.creating(session, request);
  }

  viewOf(session: Session): ReadAheadView {
    const { hits = 0, wasted = 0 } = this.#accounts.get(session) ?? {};
    return { state: session.options.readAhead ?? 'on', hits, wasted };
  }

  readonly #follow = (session: Session): void => {
    session.on('cdpClient', ({ upstream }) => {
      if (session.options.readAhead !== 'off') upstream?.lane.readAhead?.(this.#accountOf(session));
    });
  };

  #accountOf(session: Session): Account {
    const roundTripMs = (): number => session.browser.broker?.roundTripMs ?? 0;
    const fresh = { habits: this.#file.habits, hits: 0, wasted: 0, earlyInputs: 0, roundTripMs };
    const account = this.#accounts.get(session) ?? fresh;
    this.#accounts.set(session, account);
    return account;
  }
}
