import type { CdpMessage, Transport } from './transport.ts';

const REMOVE_LISTENERS = `for (const [type, all] of Object.entries(getEventListeners(window)))
  for (const { listener, useCapture } of all) removeEventListener(type, listener, useCapture)`;

/** Keeps what an earlier CDP session left in a tab's document from spoiling the next one's work. */
export class Leftovers {
  /** Playwright's isolated worlds in each tab, oldest first. Each of its CDP sessions names a new one. */
  readonly #worldsByTarget = new Map<string, { sessionId: string | undefined; name: string }[]>();

  sending({ method, params, sessionId }: CdpMessage, targetId: string): void {
    if (method !== 'Page.addScriptToEvaluateOnNewDocument') return;
    const earlier = this.#earlierWorlds(targetId, sessionId);
    if (params.worldName)
      this.#worldsByTarget.set(targetId, [...earlier.slice(-4), { sessionId, name: params.worldName }]);
    // Playwright takes a tab that it meets again for a new one, and would run the context's init scripts a second time.
    else if (earlier.length > 0 && !params.source.includes('__playwright__binding__')) params.runImmediately = false;
  }

  /** A click that was cut off leaves listeners behind that swallow every click on another element. */
  event({ method, params, sessionId }: CdpMessage, targetId: string, transport: Transport): void {
    if (method !== 'Runtime.executionContextCreated') return;
    if (!this.#earlierWorlds(targetId, sessionId).some(({ name }) => name === params.context.name)) return;
    const evaluation = { expression: REMOVE_LISTENERS, contextId: params.context.id, includeCommandLineAPI: true };
    void transport.attempt('Runtime.evaluate', evaluation, sessionId);
  }

  forget(targetId: string): void {
    this.#worldsByTarget.delete(targetId);
  }

  #earlierWorlds(targetId: string, sessionId: string | undefined): { sessionId: string | undefined; name: string }[] {
    return (this.#worldsByTarget.get(targetId) ?? []).filter((world) => world.sessionId !== sessionId);
  }
}
