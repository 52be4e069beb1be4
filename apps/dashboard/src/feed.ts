import type { Overview, Sample, Update } from '@tabhold/protocol/dashboard/overview';
import { LineSplitter } from '@tabhold/protocol/lines';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

const KEY_ITEM = 'tabhold-key';
const WATCHED_ITEM = 'tabhold-watched';
const RETRY_MS = 1000;
/** The daemon sends a line every second. */
const SILENCE_MS = 15_000;
const MAX_SAMPLES = 1800;

export interface Feed {
  connection: 'connecting' | 'live' | 'lost' | 'refused';
  overview: Overview | null;
  samplesByBrowser: Record<string, Sample[]>;
}

export interface Watched {
  sessionId: string;
  targetId: string;
}

/**
 * Reads `#key`, or `#key/session/tab`. It moves the key out of the address bar, where a screenshot would show it, to where
 * a reload still finds it.
 */
export function takeAddress(): { accessKey: string; named: Watched | null } {
  const [, given, sessionId, targetId] = /^#([\w-]+)(?:\/(\w+)\/(\w+))?$/.exec(location.hash) ?? [];
  history.replaceState(null, '', location.pathname);
  if (given) sessionStorage.setItem(KEY_ITEM, given);
  return {
    accessKey: sessionStorage.getItem(KEY_ITEM) ?? '',
    named: sessionId && targetId ? { sessionId, targetId } : null,
  };
}

/** The tab that is watched. It is the one that the address names, or else the one from before a reload, if that is still open. */
export function useWatched(
  named: Watched | null,
  { sessions }: Overview,
): [Watched | null, (tab: Watched | null) => void] {
  const [watched, setWatched] = useState(() => {
    const open = sessions.flatMap(({ id, tabs }) => tabs.map(({ targetId }) => ({ sessionId: id, targetId })));
    return named ?? open.find((tab) => nameOf(tab) === sessionStorage.getItem(WATCHED_ITEM)) ?? null;
  });
  useEffect(() => void (named && setWatched(named)), [named]);
  useLayoutEffect(() => sessionStorage.setItem(WATCHED_ITEM, watched ? nameOf(watched) : ''), [watched]);
  return [watched, setWatched];
}

function nameOf({ sessionId, targetId }: Watched): string {
  return `${sessionId}/${targetId}`;
}

type Query = Record<string, string | number>;

export function ask(path: string, query: Query, init: RequestInit = {}): Promise<Response> {
  const given = Object.entries(query).flatMap(([name, value]) => (value === '' ? [] : [[name, String(value)]]));
  const headers = { authorization: `Bearer ${sessionStorage.getItem(KEY_ITEM)}` };
  return fetch(`${path}?${new URLSearchParams(given)}`, { ...init, headers });
}

/** The daemon's latest answer. It is asked again when `query` or `stamp` changes; the feed reports if it is away. */
export function useAnswer<T>(path: string, query: Query, stamp: string | number): T | null {
  const [answer, setAnswer] = useState<T | null>(null);
  const turns = useRef({ asked: 0, shown: 0 });
  useEffect(() => {
    const turn = ++turns.current.asked;
    void ask(path, query)
      .then((response) => (response.ok ? response.json() : undefined))
      .then((found?: T) => {
        if (!found || turn < turns.current.shown) return;
        turns.current.shown = turn;
        setAnswer(found);
      })
      .catch(() => {});
  }, [path, JSON.stringify(query), stamp]);
  return answer;
}

/** A page that nobody can see holds no connection, so it neither loads the link nor keeps the daemon alive. */
export function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', update);
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return visible;
}

export function useFeed(key: string): Feed {
  const [feed, setFeed] = useState<Feed>({ connection: 'connecting', overview: null, samplesByBrowser: {} });
  const visible = useVisible();
  useEffect(() => {
    if (!visible) return;
    const unmounted = new AbortController();
    void (async () => {
      for (;;) {
        const onUpdate = (update: Update, first: boolean): void => setFeed((feed) => apply(feed, update, first));
        const connection = await follow(unmounted.signal, onUpdate).catch(() => 'lost' as const);
        if (unmounted.signal.aborted) return;
        setFeed((feed) => ({ ...feed, connection }));
        if (connection === 'refused') return;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    })();
    return () => unmounted.abort();
  }, [key, visible]);
  return feed;
}

async function follow(
  signal: AbortSignal,
  onUpdate: (update: Update, first: boolean) => void,
): Promise<'lost' | 'refused'> {
  const silence = new AbortController();
  const response = await ask('feed', {}, { signal: AbortSignal.any([signal, silence.signal]) });
  if (!response.ok || !response.body) return response.status === 401 ? 'refused' : 'lost';
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const splitter = new LineSplitter();
  let count = 0;
  for (;;) {
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const { value, done } = await reader.read().finally(() => clearTimeout(timer));
    if (done) return 'lost';
    for (const line of splitter.push(value)) onUpdate(JSON.parse(line), count++ === 0);
  }
}

/** The first line of a connection is complete in itself. */
function apply(feed: Feed, { changed, samples }: Update, first: boolean): Feed {
  const joined = Object.entries(samples).map(([id, added]) => {
    const known = first ? [] : (feed.samplesByBrowser[id] ?? []);
    return [id, [...known, ...added].slice(-MAX_SAMPLES)];
  });
  return {
    connection: 'live',
    overview: { ...feed.overview, ...changed } as Overview,
    samplesByBrowser: Object.fromEntries(joined),
  };
}
