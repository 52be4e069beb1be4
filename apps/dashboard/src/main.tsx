import 'uplot/dist/uPlot.min.css';
import './style.css';
import type { Overview } from '@tabhold/protocol/dashboard/overview';
import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Closes } from './closes.tsx';
import { type Feed, takeAddress, useFeed, useWatched, type Watched } from './feed.ts';
import { age } from './format.ts';
import { Handoffs, useTitle } from './handoffs.tsx';
import { LinkCard } from './link-card.tsx';
import { Live, NothingWatched } from './live.tsx';
import { Empty, State } from './parts.tsx';
import { Runs } from './runs.tsx';
import { Sessions } from './sessions.tsx';

const SPANS_IN_MINUTES = [1, 5, 30];

function App({ accessKey, named }: Pick<BoardProps, 'accessKey' | 'named'>): VNode {
  const feed = useFeed(accessKey);
  const [minutes, setMinutes] = useState(5);
  const { connection, overview } = feed;
  const shown = connection === 'refused' ? null : overview;
  useTitle(connection === 'live' ? shown : null);
  return (
    <>
      <header class="top">
        <h1>
          <img src="icon.svg" alt="" width="22" height="22" /> tabhold
        </h1>
        {shown && (
          <>
            <span class="quiet facts">
              <span>{shown.daemon.version}</span>
              <span>pid {shown.daemon.pid}</span>
              <span>up {age(shown.daemon.uptimeMs)}</span>
            </span>
            <fieldset class="spans push" aria-label="Time shown in the charts">
              {SPANS_IN_MINUTES.map((span) => (
                <button key={span} type="button" aria-pressed={span === minutes} onClick={() => setMinutes(span)}>
                  {span} min
                </button>
              ))}
            </fieldset>
            <State name={connection === 'live' ? 'live' : 'reconnecting'} />
          </>
        )}
      </header>
      {connection === 'lost' && (
        <p class="banner" role="alert">
          The daemon does not answer. This page carries on when it is back: <code>tabhold daemon start</code>
        </p>
      )}
      {connection === 'refused' && (
        <main class="card" role="alert">
          <Empty>
            This page needs its key. Run <code>tabhold ui</code> and open the address that it prints.
          </Empty>
        </main>
      )}
      {shown && <Board accessKey={accessKey} named={named} feed={feed} overview={shown} spanMs={minutes * 60_000} />}
    </>
  );
}

interface BoardProps {
  accessKey: string;
  /** The tab that the address names. */
  named: Watched | null;
  feed: Feed;
  overview: Overview;
  spanMs: number;
}

function Board({ accessKey, named, feed, overview, spanMs }: BoardProps): VNode {
  const [watched, setWatched] = useWatched(named, overview);
  const { daemon, browsers, sessions, now } = overview;
  const session = sessions.find(({ id }) => id === watched?.sessionId);
  return (
    <main class={feed.connection === 'lost' ? 'stale' : ''}>
      <Handoffs sessions={sessions} watched={watched} onWatch={setWatched} />
      {browsers.map((browser) => (
        <LinkCard
          key={browser.id}
          browser={browser}
          samples={feed.samplesByBrowser[browser.id] ?? []}
          now={now}
          spanMs={spanMs}
          uptimeMs={daemon.uptimeMs}
        />
      ))}
      <div class="row work">
        <Sessions sessions={sessions} now={now} watched={watched} onWatch={setWatched} />
        {watched ? (
          <Live
            key={watched.sessionId}
            accessKey={accessKey}
            watched={watched}
            session={session}
            browser={browsers.find(({ id }) => id === session?.browserId)}
            onWatch={setWatched}
          />
        ) : (
          <NothingWatched />
        )}
      </div>
      <div class="row past">
        <Runs overview={overview} />
        <Closes overview={overview} />
      </div>
    </main>
  );
}

const start = (): void => render(<App {...takeAddress()} />, document.body);
// Pasting the full address into an open dashboard changes only its fragment, which loads nothing.
addEventListener('hashchange', start);
start();
