import type { Dialog, FromViewer, ToViewer } from '@tabhold/protocol/dashboard/live';
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useVisible, type Watched } from './feed.ts';

const RETRY_MS = 1000;

export type StreamState = { name: 'connecting' } | { name: 'live' } | { name: 'ended'; reason: string; final: boolean };

export interface Stream {
  state: StreamState;
  dialog: Dialog | null;
  send(message: FromViewer): void;
}

interface Viewer {
  draw(picture: ImageBitmap): void;
  warn(text: string): void;
  /** A person who looks up a code in another tab has not given the session back. */
  stays: boolean;
}

/**
 * Streams a tab to `draw` for as long as the caller is mounted, and the page is visible or `stays`. One socket serves all
 * of a session's tabs, since a take-over lasts only as long as its socket.
 */
export function useStream(key: string, { sessionId, targetId }: Watched, { draw, warn, stays }: Viewer): Stream {
  const [state, setState] = useState<StreamState>({ name: 'connecting' });
  const [dialog, setDialog] = useState<Dialog | null>(null);
  const socket = useRef<WebSocket>();
  const chosen = useRef(targetId);
  /** Counts the tabs that were chosen after the socket had closed, as those of a restored session are. */
  const [fresh, setFresh] = useState(0);
  const visible = useVisible() || stays;
  const send = useCallback((message: FromViewer): void => {
    if (socket.current?.readyState === WebSocket.OPEN) socket.current.send(JSON.stringify(message));
  }, []);

  useLayoutEffect(() => {
    if (chosen.current === targetId) return;
    chosen.current = targetId;
    send({ type: 'watch', targetId });
    if (socket.current?.readyState === WebSocket.CLOSED) setFresh((count) => count + 1);
    setState({ name: 'connecting' });
    setDialog(null);
  }, [targetId, send]);

  useEffect(() => {
    if (!visible) return;
    let retry: ReturnType<typeof setTimeout> | undefined;
    const unmounted = new AbortController();
    const { signal } = unmounted;
    const stop = (reason: string, final: boolean): void => {
      setDialog(null);
      setState({ name: 'ended', reason, final });
    };
    const connect = (): void => {
      const url = new URL(`live?${new URLSearchParams({ session: sessionId, tab: chosen.current })}`, location.href);
      // A page cannot set a header on a websocket, and a key in the URL would reach the log of any proxy.
      const opened = new WebSocket(url.href.replace(/^http/, 'ws'), ['tabhold', key]);
      socket.current = opened;
      let ending = { reason: 'The daemon does not answer.', final: false };
      let streamed = '';
      const receive = async ({ data }: MessageEvent<string | Blob>): Promise<void> => {
        if (typeof data === 'string') {
          const message: ToViewer = JSON.parse(data);
          if (message.type === 'watching') streamed = message.targetId;
          else if (message.type === 'ended') ending = message;
          else if (message.type === 'dropped') warn('The link did not answer, so your input was dropped.');
          else if (streamed !== chosen.current) return;
          else if (message.type === 'dialog') setDialog(message.dialog);
          else stop(message.reason, true);
          return;
        }
        send({ type: 'shown' });
        if (streamed !== chosen.current) return;
        setState((state) => (state.name === 'live' ? state : { name: 'live' }));
        draw(await createImageBitmap(data));
      };
      const closed = (): void => {
        stop(ending.reason, ending.final);
        if (!ending.final) retry = setTimeout(connect, RETRY_MS);
      };
      // Another tab may have been chosen while it connected.
      opened.addEventListener('open', () => send({ type: 'watch', targetId: chosen.current }), { signal });
      opened.addEventListener('message', receive, { signal });
      opened.addEventListener('close', closed, { signal });
    };
    connect();
    return () => {
      unmounted.abort();
      clearTimeout(retry);
      socket.current?.close();
      setState({ name: 'connecting' });
      setDialog(null);
    };
  }, [key, sessionId, fresh, visible, draw, warn, send]);

  return { state, dialog, send };
}
