import type { Store } from '../store/store.ts';
import { NO_STATE, type TabState } from './tab-state.ts';

/** What one session's `cdp` calls have set, by target id. It is stored so that a new daemon can restore it too. */
export class StoredStates {
  readonly #statesByTargetId: Map<string, TabState>;

  constructor(
    private readonly store: Store,
    private readonly sessionId: string,
  ) {
    const rows = store.db
      .prepare<[string], [string, string]>('SELECT target_id, state FROM raw_cdp_state WHERE session_id = ?')
      .raw()
      .all(sessionId);
    this.#statesByTargetId = new Map(rows.map(([targetId, state]) => [targetId, JSON.parse(state)]));
  }

  targetIds(): string[] {
    return [...this.#statesByTargetId.keys()];
  }

  get(targetId: string): TabState {
    return this.#statesByTargetId.get(targetId) ?? NO_STATE;
  }

  /** If it throws, this daemon still has the state. */
  set(targetId: string, state: TabState): void {
    if (state === this.get(targetId)) return;
    this.#statesByTargetId.set(targetId, state);
    this.#write('INSERT OR REPLACE INTO raw_cdp_state VALUES (?, ?, ?)', targetId, JSON.stringify(state));
  }

  delete(targetId: string): void {
    this.#statesByTargetId.delete(targetId);
    this.#write('DELETE FROM raw_cdp_state WHERE session_id = ? AND target_id = ?', targetId);
  }

  #write(sql: string, ...values: string[]): void {
    this.store.write(() => this.store.db.prepare(sql).run(this.sessionId, ...values));
  }
}
