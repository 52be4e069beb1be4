import type { NewSession } from '@tabhold/protocol/api/sessions';
import type { Report } from '../sessions/feature.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { SessionSettings } from '../settings/session-settings.ts';
import { changed } from '../settings/values.ts';
import { allEnded } from './all-ended.ts';
import { lacking } from './given.ts';
import { checkLoadable } from './loads.ts';
import type { Logins } from './logins.ts';
import { loadTabs, outcomeOf, placeTabs } from './saved-tabs.ts';

/** Gives a session what `--state` or `--from` asks for, as a part of its making or of `--reuse`. */
export class StartingLogins {
  constructor(
    private readonly sessions: Sessions,
    private readonly logins: Logins,
    private readonly settings: SessionSettings,
  ) {}

  async creating(session: Session, request: NewSession): Promise<Report | undefined> {
    const source = await this.logins.requested(request);
    if (!source) return undefined;
    const applying = this.logins.apply(session, source.state);
    const openTabs = async (): Promise<{ count: number; notices: string[] }> => {
      // A tab that was adopted is the one that the caller wants.
      const placed = request.tab === undefined ? await placeTabs(session, source.state.tabs) : [];
      return { count: placed.length, notices: await loadTabs(session, placed, applying) };
    };
    return outcomeOf(source, ...(await allEnded([applying, openTabs()])));
  }

  async reusing(session: Session, request: NewSession): Promise<Report | undefined> {
    const { logins } = this;
    if ((request.state ?? request.from) === undefined) return undefined;
    checkLoadable(session);
    const source = await logins.requested(request);
    if (!source) return undefined;
    if (!logins.wasGiven(session, source.state)) {
      await this.#copySettings(session, request);
      return logins.load(session, source);
    }
    const had = 'The session has had these logins before, and keeps the values that it has now';
    if (session.browser.state !== 'ready') return { notices: [`${had}.`] };
    const { state: held } = await logins.capture(session, { allSites: true });
    const notices = [`${had}. Only what it lacked was added. \`tabhold session load\` puts the old values back.`];
    return logins.load(session, { state: lacking(source.state, held), invalid: 0, notices });
  }

  /** A clone's tabs load under the original's domain policy and headers, unless it is given its own. */
  async #copySettings(session: Session, request: NewSession): Promise<void> {
    if (request.from === undefined) return;
    await this.settings.change(session, changed(this.settings.valuesOf(this.sessions.find(request.from)), request));
  }
}
