import { EXPLAIN_REFUSAL, REFUSED } from '@tabhold/protocol/exposure';
import type { Session } from './session.ts';

/** The daemon's own navigations pass no rule, so it asks as a client would what a refusal has to do with `--expose`. */
export async function explainFailure(
  session: Session,
  targetId: string,
  url: string,
  errorText: string,
): Promise<string> {
  if (errorText !== REFUSED) return errorText;
  const opening = session.openLocal();
  try {
    const local = await opening;
    const { sessionId } = await local.call('Target.attachToTarget', { targetId, flatten: true });
    const explained = await local.send(EXPLAIN_REFUSAL, { url, frameId: targetId }, sessionId);
    return (explained as { errorText: string }).errorText;
  } catch {
    return errorText;
  } finally {
    opening.then((local) => local.close()).catch(() => {});
  }
}
