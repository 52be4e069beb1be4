import type { KeeperAddress, KeeperPlan } from '@tabhold/protocol/keeper/contract';
import { attach, evaluate, load, runInLaterDocuments } from '@tabhold/protocol/keeper/page-setup';
import type { Protocol } from 'devtools-protocol';
import pTimeout from 'p-timeout';
import { Binding } from './binding.ts';
import { describePage, guard, lockScript } from './guard.ts';

const POLL_MS = 250;
/** All of it happens inside the browser, so the link's speed does not count. */
const START_LIMIT_MS = 20_000;

interface AnchorEvent {
  method: string;
  params: { sessionId?: string; frame?: Protocol.Page.Frame; context?: Protocol.Runtime.ExecutionContextDescription };
  sessionId?: string;
}

/**
 * The visible tab. A hidden target dies with the CDP session that made it, so the keeper is made from here, by a
 * session that lives until this tab is closed, whatever becomes of its document.
 */
export class Anchor {
  readonly #plan: KeeperPlan;
  readonly #source: string;
  readonly #poll: ReturnType<typeof setInterval>;
  #started: Promise<KeeperAddress> | null = null;

  constructor(plan: KeeperPlan, source: string) {
    this.#plan = plan;
    this.#source = source;
    describePage();
    // The link may drop at any step of the set-up. Even then the binding must be guarded, and the tab go away.
    const deadline = performance.now() + plan.patienceMs;
    this.#poll = setInterval(() => {
      if (!this.startIfExposed() && performance.now() > deadline) window.close();
    }, POLL_MS);
  }

  startIfExposed(): Promise<KeeperAddress> | undefined {
    return Binding.isExposed(this.#plan.binding) ? this.start() : undefined;
  }

  start(): Promise<KeeperAddress> {
    clearInterval(this.#poll);
    this.#started ??= this.#start(new Binding(this.#plan.binding));
    return this.#started;
  }

  async #start(binding: Binding): Promise<KeeperAddress> {
    const close = (): void => binding.post('Target.closeTarget', { targetId: this.#plan.anchorId });
    try {
      const message = "the browser does not answer over a page's binding";
      return await pTimeout(this.#makeKeeper(binding, close), { milliseconds: START_LIMIT_MS, message });
    } catch (error) {
      // Much later, or the daemon would take it that a person had closed the tab.
      setTimeout(close, START_LIMIT_MS);
      throw error;
    }
  }

  async #makeKeeper(binding: Binding, close: () => void): Promise<KeeperAddress> {
    const call = binding.call.bind(binding);
    const plan = this.#plan;
    await guard(binding, plan.anchorId, plan);
    const browser = await call<{ sessionId: string }>('Target.attachToBrowserTarget');
    // In the default context it could share a renderer with a page that hangs.
    const context = await call<{ browserContextId: string }>(
      'Target.createBrowserContext',
      { disposeOnDetach: true },
      browser.sessionId,
    );
    const hidden = { ...context, url: plan.url, hidden: true, background: true };
    const { targetId } = await call<{ targetId: string }>('Target.createTarget', hidden, browser.sessionId);
    const sessionId = await attach(binding, targetId);
    await load(binding, sessionId, plan.url, this.#source, 'location.href');

    await runInLaterDocuments(binding, sessionId, lockScript(plan));
    const uniqueContextId = await findContext(binding, sessionId);
    binding.onmessage = (message) => {
      if (endsKeeper(JSON.parse(message), sessionId)) close();
    };
    await call('Target.exposeDevToolsProtocol', { targetId, bindingName: plan.binding }, browser.sessionId);
    const given = JSON.stringify([plan, targetId, context.browserContextId]);
    await evaluate(binding, sessionId, `tabhold.becomeKeeper(...${given})`);
    return { targetId, uniqueContextId };
  }
}

async function findContext(binding: Binding, sessionId: string): Promise<string> {
  let uniqueId = '';
  binding.onmessage = (message) => {
    const { context } = (JSON.parse(message) as AnchorEvent).params;
    if (context?.auxData?.isDefault) uniqueId = context.uniqueId;
  };
  await binding.call('Runtime.enable', {}, sessionId);
  await binding.call('Runtime.disable', {}, sessionId);
  return uniqueId;
}

/** A keeper that has crashed or lost its document keeps its CDP sessions, whose auto-attach holds up every new tab. */
function endsKeeper({ method, params, sessionId }: AnchorEvent, keeperSessionId: string): boolean {
  if ((sessionId ?? params.sessionId) !== keeperSessionId) return false;
  if (method === 'Page.frameNavigated') return params.frame?.parentId === undefined;
  return method === 'Inspector.targetCrashed' || method === 'Target.detachedFromTarget';
}
