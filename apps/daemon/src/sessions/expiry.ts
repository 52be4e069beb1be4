import { formatDuration } from '@tabhold/protocol/duration';
import type { Core, Feature } from '../core.ts';

/** Ends the sessions that nobody has used for `sessionTtl`. A connected client is use. */
export function installExpiry({ settings: { sessionTtl, reapEvery }, sessions, log }: Core): Feature {
  if (sessionTtl === null) return {};
  const cause = `it was not used for ${formatDuration(sessionTtl)} (sessionTtl)`;
  const sweep = (): void => {
    for (const session of sessions.all()) {
      if (session.clients > 0) session.touch();
      if (Date.now() - session.record.usedAt < sessionTtl) continue;
      sessions.end(session, { keepTabs: false, cause }).catch((err) => log.error({ err }, 'a session was not ended'));
    }
  };
  let timer: NodeJS.Timeout | undefined;
  return {
    start: async () => {
      sweep();
      timer = setInterval(sweep, Math.min(sessionTtl / 4, reapEvery));
    },
    stop: async () => clearInterval(timer),
  };
}
