import { type EngineStart, FIRST_OPENING_ID, type OpeningCommand } from '@tabhold/protocol/engine/messages';
import { downloadsTo } from '@tabhold/protocol/engine/tasks';

/**
 * What Playwright asks as it connects, one after the other. The daemon sends them all at once in the engine's name, so
 * that the replies wait for it. A version that asks for something else only takes longer.
 */
export function openingOf({ role, folder }: EngineStart): OpeningCommand[] {
  if (role === 'requests') return [];
  return [
    { method: 'Browser.getVersion' },
    { method: 'Target.setAutoAttach', params: { autoAttach: true, waitForDebuggerOnStart: true, flatten: true } },
    { method: 'Target.getTargetInfo' },
    ...(role === 'client' ? [{ method: 'Browser.setDownloadBehavior', params: downloadsTo(folder) }] : []),
  ].map((command, index) => ({ id: FIRST_OPENING_ID + index, ...command }));
}
