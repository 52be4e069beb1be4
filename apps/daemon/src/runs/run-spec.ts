import type { RunSpec, Script } from '@tabhold/protocol/executor/control';
import type { ExecutorParts } from './executor-parts.ts';

/** A sandboxed browser may not see a file on its own disk, so what is quick to send is sent. Elsewhere, all that can be. */
const MOST_SENT_MIB = { sameDisk: 50, anyDisk: 512 };

/** What an executor is told with a run. Throws `tab_gone` if the run needs a tab and there is none. */
export function specOf(parts: ExecutorParts, runId: string, script: Script, stateOnly: boolean): RunSpec {
  const { session } = parts;
  const place = session.engine.inUse;
  return {
    ...script,
    runId,
    liveViewUrl: parts.liveViewUrl(),
    engine: { url: new URL(parts.enginePath, session.cdpUrl).href, place },
    stateOnly,
    tab: stateOnly ? '' : session.currentTab(),
    tabs: [...session.tabs.keys(), ...(session.options.allTabs ? session.view().tabs.map((tab) => tab.targetId) : [])],
    waitForTabMs: parts.settings.waitForBrowser,
    // An engine in the browser answers a call only when its input has been played.
    pipelinedInput: session.options.pipelineInput && place === 'local',
    proxy: session.options.proxy,
    mostSentBytes: MOST_SENT_MIB[session.browser.link.abilities.sharesDisk ? 'sameDisk' : 'anyDisk'] * 2 ** 20,
    bridged: [...session.bridges].some(({ role }) => role === 'executor'),
  };
}
