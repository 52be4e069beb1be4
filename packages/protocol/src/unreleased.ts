import type { Unreleased } from './api/status.ts';
import { formatDuration } from './duration.ts';

/** For `status` and `doctor`. It follows the browser's id. */
export function describeUnreleased({ endpoint, overdueMs, cause, nextTryMs }: Unreleased): string {
  if (cause === null) return `(${endpoint}) is being released.`;
  const seconds = (ms: number): string => formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
  const next = nextTryMs === null ? 'It is being tried again.' : `The next try is in ${seconds(nextTryMs)}.`;
  return `(${endpoint}) may still be running, ${seconds(overdueMs)} after it should have been released. ${cause} ${next}`;
}
