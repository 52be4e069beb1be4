import type { BrowserView } from '@tabhold/protocol/api/status';
import type { Dialog } from '@tabhold/protocol/dashboard/live';
import type { SessionRow } from '@tabhold/protocol/dashboard/overview';
import type { VNode } from 'preact';
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Controls } from './controls.tsx';
import { ask, type Watched } from './feed.ts';
import { Card, Empty, Foreign } from './parts.tsx';
import { type Stream, useStream } from './stream.ts';

export function NothingWatched(): VNode {
  return (
    <Card title="Live view">
      <div class="stage">
        <Empty>Choose a tab to watch it. Nothing is streamed until you do.</Empty>
      </div>
    </Card>
  );
}

interface LiveProps {
  accessKey: string;
  watched: Watched;
  session: SessionRow | undefined;
  browser: BrowserView | undefined;
  onWatch(tab: Watched | null): void;
}

export function Live({ accessKey, watched, session, browser, onWatch }: LiveProps): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const toggle = useRef<HTMLInputElement>(null);
  const [shape, setShape] = useState<number | null>(null);
  const [wanted, setWanted] = useState(false);
  const [large, setLarge] = useState(false);
  const [warning, warn] = useState<string | null>(null);
  const tabsAtFirst = useMemo(() => session?.tabs.map(({ targetId }) => targetId), [watched.targetId]);
  const draw = useCallback((picture: ImageBitmap): void => {
    if (!canvas.current) return;
    const { width, height } = picture;
    setShape(width / height);
    Object.assign(canvas.current, { width, height }).getContext('2d')?.drawImage(picture, 0, 0);
    picture.close();
  }, []);
  const leave = useCallback((): void => {
    setWanted(false);
    toggle.current?.focus();
  }, []);

  const stream = useStream(accessKey, watched, { draw, warn, stays: wanted });
  const { state, dialog, send } = stream;
  const obstacle = obstacleTo(stream, session, browser);
  const isGone = state.name === 'ended' && state.final;
  const takenOver = wanted && obstacle === null;
  // `wanted` outlasts an outage and a change of tab, and is said again on each new socket.
  const isAttached = state.name === 'live' || dialog !== null || isGone;
  useLayoutEffect(() => {
    if (isAttached || !wanted) send({ type: 'takeOver', on: wanted });
  }, [send, wanted, isAttached]);
  useLayoutEffect(() => {
    // On a narrow window, or once enlarged, the view is below the list that it was chosen from.
    const isBelow = large || matchMedia('(width < 1000px)').matches;
    canvas.current?.closest('.card')?.scrollIntoView({ block: isBelow ? 'center' : 'nearest' });
  }, [large, watched]);
  const tab = session?.tabs.find(({ targetId }) => targetId === watched.targetId);

  const request = session?.request;
  const others = session?.tabs.filter((other) => other !== tab) ?? [];
  const newTab = others.findLast(({ targetId }) => !tabsAtFirst?.includes(targetId));
  const offered = newTab ?? (isGone ? others.at(-1) : undefined);
  const finish = (id: string): void => {
    setWanted(false);
    ask('done', { session: watched.sessionId, request: id }, { method: 'POST' }).catch(() =>
      warn('The daemon does not answer.'),
    );
  };

  const tools = (
    <>
      <span class="names address">
        <Foreign text={[session?.name ?? watched.sessionId, ...(tab?.title ? [tab.title] : [])].join(' · ')} />
        <Foreign text={tab?.url ?? ''} kind="quiet" />
      </span>
      <label class="switch">
        <input
          ref={toggle}
          type="checkbox"
          role="switch"
          checked={wanted}
          aria-checked={wanted}
          disabled={isGone && !wanted}
          onChange={({ currentTarget }) => setWanted(currentTarget.checked)}
        />
        Take over
      </label>
      <button type="button" class="button enlarge" onClick={() => setLarge(!large)}>
        {large ? 'Shrink' : 'Enlarge'}
      </button>
      <button type="button" class="button" onClick={() => onWatch(null)}>
        Stop
      </button>
    </>
  );
  return (
    <Card title="Live view" aside={tools}>
      {/* With its own key, a new request does not inherit the focus, and with it a key that is held down. */}
      {request && (
        <Remark
          key={request.id}
          text={`A script asks you: ${request.text}`}
          button="Done"
          onClick={() => finish(request.id)}
        />
      )}
      {offered && (
        <Remark
          text={`Another tab ${newTab ? 'has opened' : 'is open'}: ${offered.title || offered.url}`}
          button="Watch it"
          onClick={() => onWatch({ ...watched, targetId: offered.targetId })}
        />
      )}
      {warning && <Remark text={warning} button="OK" onClick={() => warn(null)} />}
      <div class={`stage ${takenOver ? 'taken' : ''} ${large ? 'large' : ''}`} style={{ '--shape': shape ?? '' }}>
        <div class={`screen ${obstacle ? 'stale' : ''}`} hidden={shape === null}>
          <canvas ref={canvas} role="img" aria-label="The watched tab" />
          {takenOver && !dialog && <Controls send={send} warn={warn} onLeave={leave} />}
        </div>
        {obstacle && (
          <p class="notice" role="status">
            {obstacle}
            {isGone && wanted && session && ' Clients are held until you turn off Take over.'}
          </p>
        )}
        {dialog && !obstacle && <DialogBox dialog={dialog} enabled={takenOver} send={send} />}
        {takenOver && (
          <p class="hint">
            Clients are held, and your mouse and keyboard go to this tab. <kbd>Shift</kbd>+<kbd>Esc</kbd> gives them
            back.
          </p>
        )}
      </div>
    </Card>
  );
}

/** The second half of a double click is ignored, as by then another remark may be in this one's place. */
function Remark({ text, button, onClick }: { text: string; button: string; onClick(): void }): VNode {
  return (
    <p class="remark asking" role="status">
      <Foreign text={text} kind="wrap" />
      <button type="button" class="button" onClick={({ detail }) => detail < 2 && onClick()}>
        {button}
      </button>
    </p>
  );
}

/** Why the picture is not current, if it is not. */
function obstacleTo({ state, dialog }: Stream, session?: SessionRow, browser?: BrowserView): string | null {
  if (state.name === 'ended' && state.final) return state.reason;
  if (session?.state === 'waiting') return 'The link is down. The view goes on when it returns.';
  if (browser?.state === 'stalled') return `The link has stalled: ${browser.detail}.`;
  if (state.name === 'live' || dialog) return null;
  return state.name === 'ended' ? state.reason : 'Waiting for the first picture…';
}

function DialogBox({ dialog, enabled, send }: { dialog: Dialog; enabled: boolean; send: Stream['send'] }): VNode {
  const [text, setText] = useState(dialog.defaultText);
  const answer = (accept: boolean): void => send({ type: 'answerDialog', accept, text });
  const box = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    if (enabled) box.current?.querySelector<HTMLElement>('input, [type=submit]')?.focus();
  }, [enabled]);
  const submit = (event: Event): void => {
    event.preventDefault();
    answer(true);
  };
  return (
    <form
      ref={box}
      onSubmit={submit}
      onKeyDown={({ key }) => key === 'Escape' && answer(false)}
      class="notice dialog"
      role="alertdialog"
      aria-label="The tab's dialog"
    >
      <span class="quiet">
        The tab shows a dialog ({dialog.kind}){enabled ? '' : '. Take over to answer it.'}
      </span>
      <bdi>{dialog.message}</bdi>
      {dialog.kind === 'prompt' && (
        <input
          aria-label="Answer"
          value={text}
          disabled={!enabled}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      )}
      <span class="buttons">
        <button type="button" class="button" disabled={!enabled} onClick={() => answer(false)}>
          Dismiss
        </button>
        <button type="submit" class="button" disabled={!enabled}>
          Accept
        </button>
      </span>
    </form>
  );
}
