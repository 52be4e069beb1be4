import type { RunSpec, Script } from '@tabhold/protocol/executor/control';
import { hostingOf, wantsEngine } from '../sessions/engine-choice.ts';
import type { ExecutorParts } from './executor-parts.ts';

/** What an executor is told with a run. Throws `tab_gone` if the run needs a tab and there is none. */
export function specOf(parts: ExecutorParts, runId: string, script: Script, stateOnly: boolean): RunSpec {
  const { session } = parts;
  const choice = session.options.engine ?? 'auto';
  const engineUrl = new URL(parts.enginePath, session.cdpUrl).href;
  return {
    ...script,
    runId,
    cdpUrl: `${session.cdpUrl}?role=executor`,
    liveViewUrl: parts.liveViewUrl(),
    engine: {
      url: wantsEngine(choice, hostingOf(session.browser.link)) ? engineUrl : null,
      required: choice !== 'auto',
    },
    stateOnly,
    tab: stateOnly ? '' : session.currentTab(),
    tabs: [...session.tabs.keys(), ...(session.options.allTabs ? session.view().tabs.map((tab) => tab.targetId) : [])],
    waitForTabMs: parts.settings.waitForBrowser,
    pipelinedInput: session.options.pipelineInput,
    proxy: session.options.proxy,
    bridged: [...session.bridges].some(({ role }) => role === 'executor'),
  };
}
