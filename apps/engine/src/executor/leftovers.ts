import type { CdpMessage } from '@tabhold/playwright/internals';
import { REMEMBERED_WORLDS, type World } from '@tabhold/playwright/messages';
import { providesExposedFunctions } from '../internals.ts';
import type { CdpWatch } from './cdp-watch.ts';

const REMOVE_LISTENERS = `for (const [type, all] of Object.entries(getEventListeners(window)))
  for (const { listener, useCapture } of all) removeEventListener(type, listener, useCapture)`;

/** Keeps what an earlier CDP session left in a tab's document from spoiling the next one's work. */
export class Leftovers {
  constructor(
    private worlds: World[],
    private readonly made: (world: World) => void,
  ) {}

  sending({ method, params, sessionId }: CdpMessage, targetId: string): void {
    if (method !== 'Page.addScriptToEvaluateOnNewDocument') return;
    if (params.worldName) {
      const world = { targetId, sessionId, name: params.worldName };
      this.worlds = [...this.worlds.slice(1 - REMEMBERED_WORLDS), world];
      this.made(world);
    } else if (this.#earlierWorlds(targetId, sessionId).length > 0 && !providesExposedFunctions(params.source)) {
      // Playwright takes a tab that it meets again for a new one, and would run the context's init scripts again.
      params.runImmediately = false;
    }
  }

  /** A click that was cut off leaves listeners behind that swallow every click on another element. */
  event({ method, params, sessionId }: CdpMessage, targetId: string, cdp: CdpWatch): void {
    if (method !== 'Runtime.executionContextCreated') return;
    if (!this.#earlierWorlds(targetId, sessionId).some(({ name }) => name === params.context.name)) return;
    const evaluation = { expression: REMOVE_LISTENERS, contextId: params.context.id, includeCommandLineAPI: true };
    void cdp.attempt('Runtime.evaluate', evaluation, sessionId);
  }

  #earlierWorlds(targetId: string, sessionId: string | undefined): World[] {
    return this.worlds.filter((world) => world.targetId === targetId && world.sessionId !== sessionId);
  }
}
