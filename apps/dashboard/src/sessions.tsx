import { plural } from '@tabhold/protocol/amounts';
import type { SessionRow } from '@tabhold/protocol/dashboard/overview';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Watched } from './feed.ts';
import { age } from './format.ts';
import { Card, Empty, Foreign, Search, State } from './parts.tsx';
import { Timeline } from './timeline.tsx';

interface SessionsProps {
  sessions: SessionRow[];
  now: number;
  watched: Watched | null;
  onWatch(tab: Watched | null): void;
}

export function Sessions({ sessions, ...shared }: SessionsProps): VNode {
  const clients = sessions.reduce((sum, session) => sum + session.clients, 0);
  const [sought, setSought] = useState('');
  const matches = (...texts: (string | null)[]): boolean =>
    texts.join('\n').toLowerCase().includes(sought.toLowerCase());
  const found = sessions.flatMap((session) => {
    const tabs = session.tabs.filter(({ title, url }) => matches(title, url));
    return matches(session.name, session.id) ? [session] : tabs.length > 0 ? [{ ...session, tabs }] : [];
  });
  const tools = (
    <>
      <span class="quiet">{plural(clients, 'client')}</span>
      <Search label="Find tabs" onText={setSought} />
    </>
  );
  return (
    <Card title="Sessions" aside={tools}>
      <div class="scroll">
        {sessions.length > 0 && found.length === 0 && <Empty>No session or tab matches.</Empty>}
        {found.map((session) => (
          <Session key={session.id} session={session} {...shared} />
        ))}
        {sessions.length === 0 && (
          <Empty>
            None yet. Make one with <code>tabhold session new</code>.
          </Empty>
        )}
      </div>
    </Card>
  );
}

function Session({ session, now, watched, onWatch }: Omit<SessionsProps, 'sessions'> & { session: SessionRow }): VNode {
  const [showsTimeline, setShowsTimeline] = useState(false);
  return (
    <article class="session" aria-label={`Session ${session.name ?? session.id}`}>
      <header>
        <h3>
          <Foreign text={session.name ?? session.id} />
        </h3>
        <span class="quiet">
          {session.name && <code>{session.id}</code>} on <code>{session.browserId}</code>
        </span>
        <span class="push">
          <State name={session.state} />
        </span>
      </header>
      {session.request && (
        <p class="remark">
          A script asks you: <bdi>{session.request.text}</bdi>
        </p>
      )}
      {session.tabs.map(({ targetId, title, url, current, trouble }) => {
        const active = watched?.sessionId === session.id && watched.targetId === targetId;
        return (
          <button
            key={targetId}
            type="button"
            class="tab"
            aria-pressed={active}
            onClick={() => onWatch(active ? null : { sessionId: session.id, targetId })}
          >
            <span class="names">
              <Foreign text={title || 'Untitled'} />
              <Foreign text={url} kind="quiet wrap" />
            </span>
            {trouble && <State name={trouble} />}
            {session.request?.targetId === targetId && <State name="needs_you" />}
            {current && session.tabs.length > 1 && <span class="tag">current</span>}
            <span class="action">{active ? 'Watching' : 'Watch'}</span>
          </button>
        );
      })}
      {session.bridges.length > 0 && (
        <ul class="clients" aria-label="Clients">
          {session.bridges.map(({ role, openedAt, pending }) => (
            <li key={openedAt} class="tag">
              <b>{role}</b> for {age(now - openedAt)}
              {pending > 0 && `, ${pending} pending`}
            </li>
          ))}
        </ul>
      )}
      <button
        type="button"
        class="opener"
        aria-expanded={showsTimeline}
        onClick={() => setShowsTimeline(!showsTimeline)}
      >
        Timeline
      </button>
      {showsTimeline && <Timeline session={session.id} now={now} />}
    </article>
  );
}
