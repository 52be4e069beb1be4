/** What the `tab` commands do to a session's tabs. */

import type { Target } from '@tabhold/broker/state';
import type { Trouble } from '@tabhold/broker/troubles';
import type { CheckedTab, ListedTab, Tab, TabTrouble } from '@tabhold/protocol/api/sessions';
import { isTab, isWebTab } from '@tabhold/protocol/cdp/targets';
import { completeUrl } from '@tabhold/protocol/complete-url';
import { TabholdError } from '@tabhold/protocol/errors';
import { loopbackPort } from '@tabhold/protocol/exposure';
import { safeUrl, withoutPasswords } from '@tabhold/protocol/redact';
import { pEvent } from 'p-event';
import { loadNewTab } from '../browsers/blank-tab.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { keepBrowserOpen } from './last-tab.ts';
import { explainFailure } from './refusal.ts';
import type { Session } from './session.ts';
import { describeTrouble } from './trouble.ts';

/** How long a command waits for a tab to start or close before it answers anyway. */
const TAB_PATIENCE_MS = 10_000;
const LISTING_PATIENCE_MS = 1000;
const MAX_CANDIDATES = 20;
const BLANK = 'about:blank';

/** A session, or what one has left. */
export interface TabOwner {
  readonly tabs: ReadonlyMap<string, unknown>;
  on(event: 'tabs', listener: () => void): void;
  off(event: 'tabs', listener: () => void): void;
}

export async function listTabs(session: Session, all: boolean): Promise<ListedTab[]> {
  const broker = await session.ready();
  const own = session.targets();
  const others = all ? broker.targets.all().filter((target) => isWebTab(target.info) && !own.includes(target)) : [];
  return Promise.all(
    [...own, ...others].map(async (target) => {
      const { targetId } = target.info;
      const [trouble] = await Promise.all([
        own.includes(target) ? broker.troubleOf(targetId, LISTING_PATIENCE_MS) : null,
        broker.refresh(targetId),
      ]);
      const stuck = trouble && describeTrouble(session, targetId, trouble);
      return { ...session.tabView(target.info), sessionId: target.owner?.id ?? null, trouble: inBrief(trouble), stuck };
    }),
  );
}

function inBrief(trouble: Trouble | null): ListedTab['trouble'] {
  if (!trouble || trouble.kind === 'breakpoint' || trouble.kind === 'authentication') return null;
  return trouble.kind === 'crashed' ? 'crashed' : 'unresponsive';
}

/** Opens a tab and makes it the current one, without waiting for its page. Resolves to its target id. */
export async function makeTab(session: Session, broker: BrokerHost, url = BLANK): Promise<string> {
  const targetId = await broker.openTab(session.id, { url, browserContextId: session.contextId ?? undefined });
  session.update({ currentTab: targetId });
  return targetId;
}

/** Like `makeTab`, but it waits for the page, and says why if that does not come. */
export async function openTab(session: Session, address = BLANK): Promise<CheckedTab> {
  const url = completeUrl(address);
  const broker = await session.prepared();
  const { tabGate, witness } = session;
  // A tab that is made with its URL has sent its first requests before settings or a lookout can be there.
  // Nor does Chromium tell why it failed, which for localhost is worth knowing.
  const isWatched = /^https?:/i.test(url) && witness?.recording && broker.facts.attachesQuietly;
  const isLocal = loopbackPort(url) !== undefined;
  const later = tabGate ? url !== BLANK : isWatched || isLocal;
  const targetId = await makeTab(session, broker, later ? BLANK : url);
  let errorText: string | undefined;
  if (later && (!tabGate || (await tabGate(targetId)))) {
    const { begun, shown, failure } = loadNewTab(broker, targetId, url);
    void failure.then((text) => {
      errorText = text;
    });
    await begun;
    const details = (await broker.answeredWithin(shown, LISTING_PATIENCE_MS)) && (await shown);
    if (details) return { ...session.tabView(details), stuck: null };
  }
  // In two steps, as a dialog or a crash is known early, and does not pass with time.
  const trouble =
    (await broker.troubleOf(targetId, LISTING_PATIENCE_MS)) &&
    (await broker.troubleOf(targetId, TAB_PATIENCE_MS - LISTING_PATIENCE_MS));
  const stuck = trouble
    ? describeTrouble(session, targetId, trouble)
    : await refusalOf(session, targetId, url, errorText);
  return { ...session.tabView(session.tabs.get(targetId) ?? { targetId, url, title: '' }), stuck };
}

/** Only a failure that `--expose` has to do with. */
async function refusalOf(session: Session, targetId: string, url: string, errorText = ''): Promise<TabTrouble | null> {
  const explained = await explainFailure(session, targetId, url, errorText);
  if (explained === errorText) return null;
  const fix = `Then load it again with \`tabhold cdp Page.reload -s ${session.id}\`.`;
  return { kind: 'refused', message: `The page has not loaded: ${explained}.`, fix };
}

export async function selectTab(session: Session, wanted: string): Promise<Tab> {
  const broker = await session.ready();
  const target = match(session.targets(), wanted, `of session ${session.label}`);
  if (target.maker) {
    throw new TabholdError(
      'conflict',
      'That tab is in a context that a client made, which only that client can drive.',
      {
        fix: 'Select another tab, or open one with `tabhold tab new`.',
      },
    );
  }
  if (!target.owner) broker.targets.adopt(session.id, target);
  session.update({ currentTab: target.info.targetId });
  return session.tabView(target.info);
}

/** Takes a tab that no session owns. It becomes the current one only if the session has none. */
export async function adoptTab(session: Session, wanted: string): Promise<Tab> {
  const broker = await session.ready();
  const { targets } = broker;
  const tabs = targets.all().filter(({ info }) => isWebTab(info) || (isTab(info) && info.targetId === wanted));
  const target = match(tabs, wanted, 'of the browser');
  const { owner, info } = target;
  if (owner && owner.id !== session.id) {
    throw new TabholdError('conflict', `Tab ${info.targetId} belongs to session ${owner.label}.`, {
      fix: `Use that session, or let go of its tabs with \`tabhold session end ${owner.id} --keep-tabs\`.`,
    });
  }
  if (info.refusal) {
    throw new TabholdError('conflict', info.refusal, { fix: 'Ask its user to share it from the tabhold popup.' });
  }
  if (session.contextId && info.browserContextId !== session.contextId) {
    throw new TabholdError('conflict', "An isolated session cannot adopt a tab, which has the profile's cookies.", {
      fix: 'Adopt it in a session made without --isolated.',
    });
  }
  const hadCurrent = session.state === 'ready';
  if (!owner) targets.adopt(session.id, target);
  session.update({ currentTab: hadCurrent ? session.record.currentTab : info.targetId });
  await broker.refresh(info.targetId);
  return session.tabView(target.info);
}

/** Takes a tab out of the session, and leaves it open. */
export function releaseTab(session: Session, targetId: string, cause: string): void {
  session.book.tabGone(targetId, cause);
  session.browser.broker?.targets.release(session.id, targetId);
}

/** A tab that the session sees, by default the current one. */
export async function findTab(session: Session, wanted: string | undefined): Promise<Target> {
  await session.ready();
  return match(session.targets(), wanted ?? session.currentTab(), `of session ${session.label}`);
}

export async function closeTab(session: Session, wanted: string | undefined): Promise<Tab> {
  const broker = await session.ready();
  const { info } = await findTab(session, wanted);
  await closeTabs(session, broker, [info.targetId]);
  return session.tabView(info);
}

/** Resolves once they are gone, and the context too if one is named. With `silently`, no script runs as they close. */
export async function closeTabs(
  session: TabOwner,
  broker: BrokerHost,
  targetIds: string[],
  { browserContextId, silently }: { browserContextId?: string | null; silently?: boolean } = {},
): Promise<void> {
  const { targets, facts } = broker;
  const chain = broker.chain();
  const kept = targetIds.length > 0 && facts.personal ? keepBrowserOpen(broker, chain, targetIds) : undefined;
  const silencings = (silently && facts.attachesQuietly ? targetIds : []).map((targetId) => {
    const attached = chain.call('Target.attachToTarget', { targetId, flatten: true }, undefined, { optional: true });
    // It reaches the page ahead of the closing, which must not wait for the answer of a page that hangs.
    chain.call(
      'Emulation.setScriptExecutionDisabled',
      { value: true },
      { sessionId: attached.get('sessionId') },
      { optional: true },
    );
    return attached;
  });
  // A tab that has gone already does not keep the others open.
  const barrier = chain.call('Browser.getVersion', undefined, undefined, {
    after: silencings,
    always: true,
    quiet: true,
  });
  const after = kept ? [kept.step, barrier] : [barrier];
  const closings = targetIds.map((targetId) =>
    chain
      .call('Target.closeTarget', { targetId }, undefined, { after, optional: true })
      .result.catch((error: unknown) => {
        if (targets.get(targetId)) throw error;
      }),
  );
  const disposal =
    browserContextId &&
    chain
      .call('Target.disposeBrowserContext', { browserContextId }, undefined, { after, optional: true })
      .result.catch((error: Error) => {
        // An earlier attempt may have got that far.
        if (!/Failed to find context/i.test(error.message)) throw error;
      });
  await Promise.all([chain.run(), ...closings, disposal, kept?.done]);
  const allGone = (): boolean => !targetIds.some((targetId) => session.tabs.has(targetId));
  if (!allGone()) await pEvent(session, 'tabs', { filter: allGone, timeout: TAB_PATIENCE_MS }).catch(() => {});
}

/** By target id, else by the start of one or a part of a URL. Anything but one match is an error. */
function match(tabs: Target[], wanted: string, whose: string): Target {
  const id = wanted.toUpperCase();
  const exact = tabs.filter(({ info }) => info.targetId.toUpperCase() === id);
  const [only, ...more] =
    exact.length > 0
      ? exact
      : tabs.filter(
          ({ info }) =>
            [info.url, withoutPasswords(info.url)].some((url) => url.includes(wanted)) ||
            (id.length >= 6 && info.targetId.startsWith(id)),
        );
  if (only && more.length === 0) return only;

  const candidates = only ? [only, ...more] : tabs;
  const lines = candidates.slice(0, MAX_CANDIDATES).map(({ info }) => `\n  ${info.targetId}  ${safeUrl(info.url)}`);
  if (candidates.length > MAX_CANDIDATES) lines.push(`\n  and ${candidates.length - MAX_CANDIDATES} more`);
  const fix = 'Name one by its target id.';
  const quoted = `"${safeUrl(wanted)}"`;
  if (only) throw new TabholdError('usage', `Several tabs match ${quoted}:${lines.join('')}`, { fix });
  const found = tabs.length > 0 ? `There are:${lines.join('')}` : 'It has none.';
  throw new TabholdError('tab_not_found', `No tab ${whose} matches ${quoted}. ${found}`, { fix });
}
