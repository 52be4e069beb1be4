import { randomBytes } from 'node:crypto';
import { INTERNAL_URL } from '@tabhold/protocol/cdp/targets';
import { type KeeperAddress, type KeeperPlan, methodToUndo, readUnclaimed } from '@tabhold/protocol/keeper/contract';
import { attach, type CdpCaller, evaluate, load, runInLaterDocuments } from '@tabhold/protocol/keeper/page-setup';
import type { Protocol } from 'devtools-protocol';
import pTimeout from 'p-timeout';
import type { RouteContext, Wire } from '../../dial/route.ts';
import { limited } from '../limited.ts';
import { InheritedKeeper } from './inherited-keeper.ts';

/** Built in, so that an upgrade on disk cannot pair a running daemon with another version's keeper. */
declare const KEEPER_SOURCE: string;

const LONGEST_HEARTBEAT_MS = 15_000;
const REMOVAL_LIMIT_MS = 3000;

/** One process can have two keepers in a browser, the doctor's for one. Any other that bears our name is left over. */
const urlsInUse = new Set<string>();
/** Left over, but holding requests for a session. */
const urlsGuarding = new Set<string>();

type InstallContext = Pick<RouteContext, 'settings' | 'home'>;

/** The two targets of one keeper in a browser. */
export class Installation {
  /** A keeper cannot tell a quiet link from a lost one, so it is written to this often. */
  readonly heartbeatMs: number;
  readonly #context: InstallContext;
  readonly #url: string;
  #anchorId: string | null = null;

  constructor(context: InstallContext) {
    this.heartbeatMs = Math.max(250, Math.min(context.settings.grace / 4, LONGEST_HEARTBEAT_MS));
    this.#context = context;
    this.#url = urlPrefix(context) + randomBytes(4).toString('hex');
    urlsInUse.add(this.#url);
  }

  /** Makes the anchor, which makes the keeper. Whatever the outcome, `remove` must follow some day. */
  async start(wire: Wire, spareGuards: boolean): Promise<KeeperAddress> {
    const { grace, waitForDaemon } = this.#context.settings;
    const cdp = limited(wire, this.#context.settings);
    const [{ targetId: anchorId }] = await Promise.all([
      cdp.call<{ targetId: string }>('Target.createTarget', { url: this.#url, background: true }),
      // Second, since a browser with a window exits when its last tab closes.
      spareGuards ? reachLeftovers(wire, this.#context, 'retire') : removeLeftovers(wire, this.#context),
    ]);
    this.#anchorId = anchorId;
    const binding = `_${randomBytes(16).toString('hex')}`;
    const patienceMs = grace + 2 * this.heartbeatMs;
    const plan: KeeperPlan = { url: this.#url, binding, anchorId, patienceMs, absenceMs: waitForDaemon - patienceMs };
    const sessionId = await attach(cdp, anchorId);
    return new Promise((resolve, reject) => {
      // Chromium does not answer what was under way in a tab that has closed.
      wire.onmessage = (data) => {
        if (data.includes('"Target.detachedFromTarget"') && data.includes(sessionId))
          reject(new Error('it was detached'));
      };
      becomeAnchor(cdp, sessionId, plan).then(resolve, reject);
    });
  }

  /** Whether the anchor was made and is no longer there: a person may close any tab. */
  async wasClosed(wire: Wire): Promise<boolean> {
    const anchorId = this.#anchorId;
    return (
      anchorId !== null &&
      (await listTargets(wire, this.#context))?.every(({ targetId }) => targetId !== anchorId) === true
    );
  }

  /** Closes the anchor, and with it the keeper, in bounded time. Without a socket, they are left to close themselves. */
  async remove(wire: Wire | null): Promise<void> {
    urlsInUse.delete(this.#url);
    if (wire && this.#anchorId !== null) await closeTarget(wire, this.#anchorId);
  }
}

async function becomeAnchor(cdp: CdpCaller, sessionId: string, plan: KeeperPlan): Promise<KeeperAddress> {
  const become = `tabhold.becomeAnchor(${JSON.stringify(plan)}, source)`;
  const lock = await load(cdp, sessionId, plan.url, KEEPER_SOURCE, become);
  // Only now that the tab is known to show our own page.
  const [, , started] = await Promise.all([
    // This lock ends with the websocket. It covers the moment until the anchor has put on its own.
    runInLaterDocuments(cdp, sessionId, lock),
    cdp.call('Target.exposeDevToolsProtocol', { targetId: plan.anchorId, bindingName: plan.binding }),
    evaluate<KeeperAddress | undefined>(cdp, sessionId, 'tabhold.anchor.startIfExposed()'),
  ]);
  // The binding reaches the page by another way than our commands, and is not bound to be there first.
  const address = started ?? (await evaluate<KeeperAddress>(cdp, sessionId, 'tabhold.anchor.start()'));
  cdp.call('Target.detachFromTarget', { sessionId }).catch(() => {});
  return address;
}

/** Closes the keepers that this daemon, or an earlier one from its state folder, has lost hold of. */
export async function removeLeftovers(wire: Wire, context: InstallContext): Promise<void> {
  const anchors = (await listLeftovers(wire, context)).filter(
    (target) => isAnchor(target) && !urlsGuarding.has(target.url),
  );
  await Promise.all(anchors.map(({ targetId }) => closeTarget(wire, targetId)));
}

/** Like `removeLeftovers`, but those that guard a session stay, with nothing else in them. */
export async function reachLeftovers(
  wire: Wire,
  context: InstallContext,
  first: 'retire' | 'inherit',
): Promise<InheritedKeeper[]> {
  const targets = await listLeftovers(wire, context);
  const reaching = targets.filter(isAnchor).map(async ({ targetId, url }) => {
    const remove = (): Promise<unknown> =>
      closeTarget(wire, targetId).then(() => wire.open && urlsGuarding.delete(url));
    const hidden = targets.find((target) => target.url === url && !isAnchor(target));
    urlsGuarding.add(url);
    const keeper = hidden && (await InheritedKeeper.reach(wire, hidden.targetId, first, remove));
    if (!keeper) await remove();
    return keeper ?? [];
  });
  return (await Promise.all(reaching)).flat();
}

/** It also removes what they made for a daemon that never heard of it. */
async function listLeftovers(wire: Wire, context: InstallContext): Promise<Protocol.Target.TargetInfo[]> {
  const targets = (await listTargets(wire, context)) ?? [];
  const leftovers = targets.filter(({ url }) => url.startsWith(urlPrefix(context)) && !urlsInUse.has(url));
  for (const made of leftovers.flatMap(({ title }) => readUnclaimed(String(title))))
    wire.call(methodToUndo(made), made).catch(() => {});
  return leftovers;
}

/** A hidden page has another type. */
function isAnchor({ type }: Protocol.Target.TargetInfo): boolean {
  return type === 'page';
}

async function listTargets(
  wire: Wire,
  { settings }: InstallContext,
): Promise<Protocol.Target.TargetInfo[] | undefined> {
  const listing = limited(wire, settings).call<Protocol.Target.GetTargetsResponse>('Target.getTargets');
  return (await listing.catch(() => null))?.targetInfos;
}

function closeTarget(wire: Wire, targetId: string): Promise<unknown> {
  return pTimeout(wire.call('Target.closeTarget', { targetId }), { milliseconds: REMOVAL_LIMIT_MS }).catch(() => {});
}

function urlPrefix({ home }: InstallContext): string {
  return `${INTERNAL_URL}-keeper-${home.instanceId}-`;
}
