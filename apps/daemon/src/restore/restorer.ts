import type { MoveSession, RestoreSession } from '@tabhold/protocol/api/restore';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import type { Called } from '@tabhold/protocol/caller';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Browser } from '../browsers/browser.ts';
import type { Browsers } from '../browsers/browsers.ts';
import { confirmState } from '../browsers/confirm.ts';
import type { Source as LoginSource } from '../logins/coverage.ts';
import type { Logins } from '../logins/logins.ts';
import { checkLink, sourceOf } from '../sessions/new-session.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { LaunchedSource, Source } from '../store/source.ts';
import {
  destinationOf,
  flagForOtherBrowser,
  launchOf,
  madeIsolated,
  namesBrowser,
  profileOf,
  successorOf,
} from './destination.ts';
import { finishTabs } from './due-tabs.ts';
import type { Luggage } from './luggage.ts';
import { type Plan, type Relocated, Relocation } from './relocate.ts';

export const BROWSER_WAS_GONE = 'its browser was gone';

/** `restoration` is null if the session stayed where it was. */
export type Outcome = Relocated | { restoration: null; notices: string[] };

interface Journey extends Plan {
  to: Source;
  /** How browsers are launched for it afterwards, if that is not as `to` says. */
  launch?: LaunchedSource;
}

/** Restores and moves sessions. Those of one session take turns. */
export class Restorer {
  readonly #turnsBySession = new WeakMap<Session, Promise<unknown>>();

  constructor(
    private readonly sessions: Sessions,
    private readonly browsers: Browsers,
    private readonly logins: Logins,
  ) {}

  reusing(session: Session, request: NewSession, signal: AbortSignal): Promise<Outcome> {
    return this.#inTurn(session, () => this.#reuse(session, request, signal));
  }

  /** Harmless on a session whose browser is still there. A `state` takes the place of its checkpoint. */
  restore(session: Session, signal: AbortSignal, request: RestoreSession = {}): Promise<Outcome> {
    return this.#inTurn(session, async () => {
      const { browser } = session;
      const asked = await this.logins.requested(request);
      const failure = await reach(browser, signal);
      if (!failure && asked) {
        throw new TabholdError('conflict', 'Its browser is still there, so nothing was restored and nothing loaded.', {
          fix: `Give it the logins with \`tabhold session load <file> -s ${session.id}\`.`,
        });
      }
      if (!failure) return stayed('Its browser is still there, so there was nothing to restore.');
      if (browser.state !== 'gone') throw failure;
      const repack = asked && ((packed: Luggage) => withState(packed, asked));
      return this.#go(session, { to: successorOf(browser.record.source), cause: BROWSER_WAS_GONE, signal, repack });
    });
  }

  move(session: Session, request: Called<MoveSession>, signal: AbortSignal): Promise<Outcome> {
    return this.#inTurn(session, () => {
      const journey = {
        to: destinationOf(session, request),
        cause: 'a move was asked for',
        signal,
        force: request.force,
      };
      const { to } = journey;
      const { sessions, record, state } = session.browser;
      const needsOwnProfile = to.kind === 'launched' && to.profile !== null && to.profile === profileOf(session);
      const isAlone = sessions.size === 1 && state !== 'gone';
      return needsOwnProfile && isAlone && record.source.kind === 'launched' && record.source.headed !== to.headed
        ? this.#relaunch(session, journey, to)
        : this.#go(session, journey);
    });
  }

  async #reuse(session: Session, request: Called<NewSession>, signal: AbortSignal): Promise<Outcome> {
    const { browser } = session;
    browser.calledBy(request.caller);
    const { source } = browser.record;
    const isElsewhere =
      request.attach !== undefined && (await this.browsers.lookFor(browser, sourceOf(request), signal));
    // Only trying can tell a browser that has gone from one that is away.
    if (!(await reach(browser, signal))) {
      const other = isElsewhere ? '--attach' : flagForOtherBrowser(request, source);
      if (other) {
        throw new TabholdError(
          'conflict',
          `The session named "${request.name}" is not on the browser that ${other} names.`,
          {
            fix: `Leave out ${other}, or take it there with \`tabhold session move ${session.id}\`.`,
          },
        );
      }
      checkLink(request, browser.link);
      return stayed();
    }
    if (browser.state !== 'gone')
      return stayed('Its browser cannot be reached, so it is waiting. `tabhold session move` takes it to another.');
    const to = namesBrowser(request)
      ? await this.sessions.sourceFor(request, signal)
      : successorOf(browser.record.source);
    const launch = to.kind === 'launched' && launchOf(session)?.launch;
    const repack = async (packed: Luggage): Promise<Luggage> => {
      const asked = packed.logins ? undefined : await this.logins.requested(request);
      return asked ? withState(packed, asked) : packed;
    };
    return this.#go(session, { to: launch ? { ...to, launch } : to, cause: BROWSER_WAS_GONE, signal, repack });
  }

  /** Only one browser can have a profile open. So that it is whole at each step, the session waits in a throwaway one. */
  #relaunch(session: Session, journey: Journey, to: LaunchedSource): Promise<Outcome> {
    let luggage: Luggage;
    // The profile keeps what cannot be packed.
    const repack = ({ logins, ...packed }: Luggage): Luggage => {
      luggage = { ...packed, logins: logins && { ...logins, replace: false }, lost: [] };
      return luggage;
    };
    return session.excludingClients(async () => {
      const throwaway = { ...to, profile: null };
      const halfway = await this.#go(session, { ...journey, repack, to: throwaway, launch: to, passing: true });
      return this.#go(session, { ...journey, repack: () => luggage }).catch(async (thrown: unknown) => {
        const notice = `It could not go back to its profile, which another move tries again. ${TabholdError.from(thrown).message}`;
        return { ...halfway, notices: [...halfway.notices, notice, ...(await finishTabs(session)).values()] };
      });
    });
  }

  #go(session: Session, journey: Journey): Promise<Outcome> {
    const { sessions, browsers, logins } = this;
    const { to, signal } = journey;
    return browsers.hold(to, signal, async (browser) => {
      if (browser === session.browser) {
        browsers.prefer(browser, to);
        return stayed('It is on that browser already, and keeps its tabs and clients.');
      }
      checkLink({ pipelineInput: session.options.pipelineInput }, browser.link);
      await reach(session.browser, signal);
      const launch = journey.launch ?? (to.kind === 'launched' && to.profile !== null ? to : launchOf(session));
      const relocation = new Relocation(session, browser, journey, { sessions, browsers, logins });
      return relocation.run({ madeIsolated: madeIsolated(session), launch });
    });
  }

  #inTurn<T>(session: Session, work: () => Promise<T>): Promise<T> {
    const done = (this.#turnsBySession.get(session) ?? Promise.resolve()).then(async () => {
      await session.relocation;
      session.checkOpen();
      return work();
    });
    this.#turnsBySession.set(session, Promise.allSettled([done]));
    return done;
  }
}

/** Resolves to why the browser does not answer, if it does not. */
async function reach(browser: Browser, signal: AbortSignal): Promise<unknown> {
  await confirmState(browser, signal);
  const failure = await browser.ready(signal).then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  signal.throwIfAborted();
  return failure;
}

function withState(packed: Luggage, { state, notices }: LoginSource): Luggage {
  return { ...packed, logins: { state, replace: false }, notices };
}

function stayed(...notices: string[]): Outcome {
  return { restoration: null, notices };
}
