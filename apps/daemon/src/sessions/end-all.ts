import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import pTimeout from 'p-timeout';
import type { Sessions } from './sessions.ts';

/** Well within the time that a daemon has to stop, which its other parts need too. */
const PATIENCE_MS = 12_000;

/** For a daemon that is stopping. A browser that is away holds up nothing else. Resolves with what was left undone. */
export async function endAll(sessions: Sessions, cause: string): Promise<string[]> {
  const late = `Its tabs may be left open, as its browser did not close them in ${formatDuration(PATIENCE_MS)}. The next daemon closes them when it answers.`;
  const endings = sessions.all().map(async (session) => {
    const ending = sessions.end(session, { keepTabs: false, cause }).then(
      ({ notices }) => notices,
      (error: unknown) => [`It may not have ended. ${TabholdError.from(error).message}`],
    );
    const notices = await pTimeout(ending, { milliseconds: PATIENCE_MS, fallback: () => [late] });
    return notices.map((notice) => `Session ${session.label}: ${notice}`);
  });
  return (await Promise.all(endings)).flat();
}
