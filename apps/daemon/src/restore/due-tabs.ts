import type { BrokerHost } from '../browsers/broker-host.ts';
import { OwnLane } from '../browsers/own-lane.ts';
import { loadDueTab } from '../logins/load-tab.ts';
import type { Logins } from '../logins/logins.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';

/** Does to a session's tabs what a lost link, or the end of the daemon, kept a move or a restore from doing. */
export class DueTabs {
  constructor(
    private readonly sessions: Sessions,
    private readonly logins: Pick<Logins, 'unfinishedLoad'>,
  ) {
    sessions.on('created', (session) => this.#follow(session, session.browser.broker));
  }

  start(): void {
    for (const session of this.sessions.all()) this.#follow(session, null);
  }

  /** While a broker lasts, what was sent through it is still under way. */
  #follow(session: Session, first: BrokerHost | null): void {
    let known = first;
    session.on('state', () => {
      const { broker, state } = session.browser;
      if (state !== 'ready' || broker === known) return;
      known = broker;
      const finish = (): void => {
        if (broker !== known || session.relocation || ![...session.tabs.values()].some(({ due }) => due)) return;
        // Clients wait, as they would have for the move itself.
        session.excludingClients(() => finishTabs(session)).catch(() => {});
      };
      // A load has its own tabs' sessionStorage to write before their pages.
      const load = this.logins.unfinishedLoad(session);
      if (load) void load.then(finish);
      else finish();
    });
  }
}

/** Resolves to why each tab did not load, by its id, for those that did not. */
export async function finishTabs(session: Session): Promise<Map<string, string>> {
  await Promise.all([thawTabs(session), session.prepare()]);
  const troubles = new Map<string, string>();
  const load = async (targetId: string): Promise<void> => {
    const trouble = await loadDueTab(session, targetId);
    if (trouble) troubles.set(targetId, trouble);
  };
  await Promise.all([...session.tabs.keys()].map(load));
  return troubles;
}

export async function thawTabs(session: Session): Promise<void> {
  const frozen = [...session.tabs.values()].filter(({ due }) => due === 'thaw');
  if (frozen.length === 0) return;
  const broker = await session.browser.ready();
  const thaw = async (lane: OwnLane, targetId: string): Promise<void> => {
    await lane.call('Page.setWebLifecycleState', { state: 'active' }, lane.attach(targetId)).result;
    session.book.setDue(targetId, { due: null });
  };
  await session.browser.patiently(() =>
    OwnLane.during(broker, (lane) => Promise.all(frozen.map(({ targetId }) => thaw(lane, targetId)))),
  );
}
