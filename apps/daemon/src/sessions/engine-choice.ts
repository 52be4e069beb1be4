import type { EngineChoice, EngineView } from '@tabhold/protocol/api/sessions';
import type { Link } from '../link/link.ts';

/** Where a session's scripts have their engine. A link keeps its keeper for as long as any bridge lasts, so only the user changes this. */
export function engineView(choice: EngineChoice, { engines }: Pick<Link, 'engines'>): EngineView {
  if (choice === 'local') return { choice, inUse: 'local', why: 'the session is set to it' };
  if (!engines || engines.state === 'none') {
    return { choice, inUse: 'local', why: 'the link has no keeper that can host an engine' };
  }
  const why = choice === 'browser' ? 'the session is set to it' : 'the link has a keeper';
  return {
    choice,
    inUse: 'browser',
    why: engines.state === 'ready' ? why : `${why}, and runs wait for its code to cross`,
  };
}
