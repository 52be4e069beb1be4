import { contextParams, IN_CONTEXT, type Ran, type Terms, tabParams } from '@tabhold/broker/own-contexts';
import type { EngineTabs } from './engine-tabs.ts';

/** The browser keeps a context's windows for its tabs, so nobody else can be disturbed. */
const ON_WINDOW = /^Browser\.(getWindowBounds|setWindowBounds|setContentsSize)$/;

export interface EngineCommand {
  id: number;
  method: string;
  // biome-ignore lint/suspicious/noExplicitAny: each method has a shape of its own, and nothing has checked it
  params?: any;
  sessionId?: string;
}

/** How the keeper runs a command in the broker's stead. */
export interface Route {
  sessionId: string | undefined;
  params: object;
  /** The broker has to hear of it, with these params. */
  told?: object;
}

export interface OwnContextsParts {
  /** With the engine's browser-level CDP session. */
  terms(): (Terms & { home: string }) | undefined;
  tabs: Pick<EngineTabs, 'get' | 'has' | 'isDownloading'>;
  report(ran: Ran): void;
}

/** The contexts that one engine has made, and the commands on them that need not cross the link. */
export class OwnContexts {
  /** The windows that the engine has looked up. */
  readonly #windowIdsByContextId = new Map<string | undefined, Set<number>>();

  constructor(private readonly parts: OwnContextsParts) {}

  has(contextId: string | undefined): boolean {
    return this.#windowIdsByContextId.has(contextId);
  }

  /** A command without a route has to pass its rule in the broker, if it has one. */
  route(command: EngineCommand): Route | undefined {
    if (command.sessionId === undefined) return this.#atRoot(command);
    return command.method.startsWith('Browser.') ? this.#onTab(command) : undefined;
  }

  /** Takes the reply to a command, by whichever way it went, before the engine has it. */
  answered({ method, params, sessionId }: EngineCommand, route: Route | undefined, reply: string): void {
    const told = route?.told;
    const isRead =
      sessionId === undefined ? method.endsWith('BrowserContext') : method === 'Browser.getWindowForTarget';
    if (!told && !isRead) return;
    const { result } = JSON.parse(reply);
    if (!result) return;
    if (method === 'Target.createBrowserContext') this.#windowIdsByContextId.set(result.browserContextId, new Set());
    else if (method === 'Target.disposeBrowserContext') this.#windowIdsByContextId.delete(params.browserContextId);
    else if (isRead)
      this.#windowIdsByContextId.get(this.parts.tabs.get(sessionId)?.browserContextId)?.add(result.windowId);
    if (told) this.parts.report({ method, params: told, result });
  }

  #atRoot({ method, params = {} }: EngineCommand): Route | undefined {
    const { tabs } = this.parts;
    const terms = this.parts.terms();
    if (!terms) return undefined;
    const asIs = { sessionId: terms.home, params };
    const { browserContextId, targetId } = params;
    if (method === 'Target.createBrowserContext')
      return terms.makesContexts ? { ...asIs, params: contextParams(params), told: params } : undefined;
    if (method === 'Target.closeTarget') return tabs.has(targetId) ? asIs : undefined;
    if (!this.has(browserContextId)) return undefined;
    switch (method) {
      case 'Target.createTarget': {
        // A tab that is made with a URL would not wait for the guards.
        const isPlain = params.url === 'about:blank' && !params.forTab && !params.hidden;
        return isPlain && terms.attacher ? { ...asIs, params: tabParams(params, terms.personal) } : undefined;
      }
      case 'Target.disposeBrowserContext':
        return tabs.isDownloading(browserContextId) ? undefined : { ...asIs, told: params };
      case 'Browser.setDownloadBehavior':
        if (!terms.downloads || params.behavior === 'default') return undefined;
        return { sessionId: terms.control, params: { ...terms.downloads, browserContextId }, told: params };
      default:
        return IN_CONTEXT.some((one) => one === method) ? asIs : undefined;
    }
  }

  #onTab({ method, params = {}, sessionId: askedOn }: EngineCommand): Route | undefined {
    const tab = this.parts.tabs.get(askedOn);
    const windowIds = this.#windowIdsByContextId.get(tab?.browserContextId);
    const sessionId = this.parts.terms()?.home;
    if (!tab || !windowIds || sessionId === undefined) return undefined;
    const { targetId } = tab;
    if (method === 'Browser.getWindowForTarget' && params.targetId === undefined)
      return { sessionId, params: { targetId } };
    return ON_WINDOW.test(method) && windowIds.has(params.windowId) ? { sessionId, params } : undefined;
  }
}
