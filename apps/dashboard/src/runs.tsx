import type { Overview, RunDetails, RunPage } from '@tabhold/protocol/dashboard/overview';
import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useAnswer } from './feed.ts';
import { clock, duration, sessionName } from './format.ts';
import { Foreign, Search, State, Table } from './parts.tsx';
import { Entries } from './timeline.tsx';

const COLUMNS = ['Time', 'Session', 'Run', 'Status', 'Took'];

export function Runs({ overview: { runsStamp, sessions, now } }: { overview: Overview }): VNode {
  const [filter, setFilter] = useState({ session: '', text: '', page: 0 });
  const [opened, setOpened] = useState<string | null>(null);
  const { runs = [], more = false } = useAnswer<RunPage>('runs', filter, runsStamp) ?? {};
  /** The chosen session stays in the list after its end, or the list would say that none is chosen. */
  const [chosenName, setChosenName] = useState('');
  const choose = (session: string): void => {
    setFilter({ ...filter, session, page: 0 });
    setChosenName(sessionName(sessions, session));
  };
  const hasEnded = filter.session !== '' && !sessions.some(({ id }) => id === filter.session);
  const choices = hasEnded ? [...sessions, { id: filter.session, name: `${chosenName} (ended)` }] : sessions;
  const turn = (by: number) => (): void => setFilter({ ...filter, page: filter.page + by });

  const tools = (
    <>
      <Search label="Find runs" onText={(text) => setFilter({ ...filter, text, page: 0 })} />
      <select aria-label="Session" value={filter.session} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        <option value="">All sessions</option>
        {choices.map(({ id, name }) => (
          <option key={id} value={id}>
            {name ?? id}
          </option>
        ))}
      </select>
      <button type="button" class="button" disabled={filter.page === 0} onClick={turn(-1)}>
        Newer
      </button>
      <button type="button" class="button" disabled={!more} onClick={turn(1)}>
        Older
      </button>
    </>
  );
  const empty = (
    <>
      Scripts that you run with <code>tabhold exec</code> are listed here.
    </>
  );
  return (
    <Table
      title="Runs"
      aside={tools}
      columns={COLUMNS}
      empty={filter.text || filter.session ? 'No run matches.' : empty}
    >
      {runs.map(({ id, session, key, status, error, createdAt, durationMs, gist }) => (
        <Fragment key={id}>
          <tr>
            <td class="quiet">{clock(createdAt)}</td>
            <td>
              <Foreign text={session} />
            </td>
            <td class="wide">
              <button
                type="button"
                class="opener"
                aria-expanded={opened === id}
                onClick={() => setOpened(opened === id ? null : id)}
              >
                <Foreign text={key ?? id} kind="mono" />
              </button>
              <Foreign text={error?.message ?? gist} kind="quiet wrap" />
            </td>
            <td>
              <State name={status} />
            </td>
            <td class={durationMs === null ? 'quiet' : ''}>{duration(durationMs ?? now - Date.parse(createdAt))}</td>
          </tr>
          {opened === id && <Details id={id} stamp={durationMs ?? now} />}
        </Fragment>
      ))}
    </Table>
  );
}

function Details({ id, stamp }: { id: string; stamp: number }): VNode | null {
  const run = useAnswer<RunDetails>('run', { id }, stamp);
  if (!run) return null;
  const texts = {
    Error: [run.error?.message, run.error?.fix].join('\n').trim(),
    Output: run.output,
    Value: run.value,
    Notes: [...run.warnings, ...run.notes].join('\n'),
  };
  return (
    <tr>
      <td class="details" colSpan={COLUMNS.length}>
        {Object.entries(texts)
          .filter(([, text]) => text)
          .map(([name, text]) => (
            <Fragment key={name}>
              <h3>{name}</h3>
              <pre>{text}</pre>
            </Fragment>
          ))}
        <h3>Timeline up to its end</h3>
        <Entries entries={run.timeline} />
      </td>
    </tr>
  );
}
