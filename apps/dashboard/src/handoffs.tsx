// What scripts ask of the person, where it cannot be missed: at the top of the page, and in its title.

import type { Overview, SessionRow } from '@tabhold/protocol/dashboard/overview';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { ask, useVisible, type Watched } from './feed.ts';
import { Foreign } from './parts.tsx';

const ASK_EVERY_MS = 2000;

interface HandoffsProps {
  sessions: SessionRow[];
  watched: Watched | null;
  onWatch(tab: Watched): void;
}

export function Handoffs({ sessions, watched, onWatch }: HandoffsProps): VNode | null {
  const asking = sessions.flatMap(({ request, ...session }) => (request ? { ...session, request } : []));
  if (asking.length === 0) return null;
  // The live view shows the watched session's request itself, and must not be covered for it.
  const unseen = asking.some(({ id }) => id !== watched?.sessionId);
  return (
    <section class={`handoffs ${unseen ? 'unseen' : ''}`} aria-label="Waiting for you" aria-live="polite">
      {asking.map(({ id, name, tabs, request }) => {
        const tab = tabs.find(({ targetId }) => targetId === request.targetId) ?? tabs.find(({ current }) => current);
        const show = (): void => onWatch({ sessionId: id, targetId: tab?.targetId ?? request.targetId });
        return (
          <p key={request.id} class="remark asking">
            <span class="names">
              <b>
                <Foreign text={`${name ?? id} needs you`} />
              </b>
              <Foreign text={request.text} kind="wrap" />
            </span>
            <button type="button" class="button" onClick={show}>
              Show the tab
            </button>
          </p>
        );
      })}
    </section>
  );
}

/** The title matters most while the page is hidden. It has no feed then, so it asks for this one thing. */
export function useTitle(overview: Overview | null): void {
  const visible = useVisible();
  const names = overview?.sessions.flatMap(({ id, name, request }) => (request ? (name ?? id) : [])) ?? [];
  useEffect(() => {
    if (visible) return setTitle(names);
    const unmounted = new AbortController();
    const { signal } = unmounted;
    void (async () => {
      while (!signal.aborted) {
        const asking = await ask('asking', {}, { signal })
          .then((response): Promise<string[]> | string[] => (response.ok ? response.json() : []))
          .catch(() => []);
        if (!signal.aborted) setTitle(asking);
        await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
      }
    })();
    return () => unmounted.abort();
  }, [visible, names.join()]);
}

function setTitle(names: string[]): void {
  const who = names.length === 1 ? `${names[0]} needs` : `${names.length} sessions need`;
  document.title = names.length === 0 ? 'tabhold' : `● ${who} you · tabhold`;
}
