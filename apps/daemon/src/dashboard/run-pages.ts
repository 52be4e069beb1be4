import type { Run, RunSummary } from '@tabhold/protocol/api/runs';
import type { TimelineEntry } from '@tabhold/protocol/api/timeline';
import type { RunDetails, RunPage } from '@tabhold/protocol/dashboard/overview';
import { cut } from '@tabhold/protocol/executor/limits';
import { z } from 'zod';
import { LiveRun } from '../runs/live-run.ts';
import type { RunRecords } from '../runs/run-records.ts';
import type { Runs } from '../runs/runs.ts';
import type { Timelines } from '../timeline/timelines.ts';

const RUNS_ON_A_PAGE = 20;
const GIST_CHARS = 200;
const SHOWN_CHARS = 100_000;
const BEFORE_MS = 10_000;
const BEFORE_ENTRIES = 5;
const SHOWN_ENTRIES = 100;

export const RunFilter = z.object({
  session: z.string().optional(),
  text: z.string().max(1000).default(''),
  page: z.coerce.number().int().min(0).default(0),
});

/** Runs as the dashboard shows them. */
export class RunPages {
  /** Of the finished runs on the page last asked for. A result can be megabytes to read. */
  #gistById = new Map<string, string>();

  constructor(
    private readonly records: Pick<RunRecords, 'list' | 'sessionNameOf'>,
    private readonly runs: Pick<Runs, 'find'>,
    private readonly timelines: Pick<Timelines, 'entries'>,
  ) {}

  page({ session, text, page }: z.infer<typeof RunFilter>): RunPage {
    const found = this.records.list(session, RUNS_ON_A_PAGE + 1, { text, offset: page * RUNS_ON_A_PAGE });
    const runs = found.slice(0, RUNS_ON_A_PAGE).map((run) => ({
      ...run,
      session: this.records.sessionNameOf(run.id) ?? run.sessionId,
      gist: this.#gistOf(run),
    }));
    this.#gistById = new Map(runs.filter(({ durationMs }) => durationMs !== null).map(({ id, gist }) => [id, gist]));
    return { runs, more: found.length > RUNS_ON_A_PAGE };
  }

  details(id: string): RunDetails {
    const { hasValue, files: _files, ...run } = this.#find(id);
    const entries = this.timelines.entries(run.sessionId, { since: Date.parse(run.createdAt) - BEFORE_MS });
    return {
      ...run,
      output: shown(run.output),
      value: hasValue ? shown(textOf(run.value)) : null,
      timeline: entriesOf(run, entries),
    };
  }

  #gistOf({ id }: RunSummary): string {
    const known = this.#gistById.get(id);
    if (known !== undefined) return known;
    const { notes, output, value, hasValue } = this.#find(id);
    const parts = [notes[0], output, hasValue ? `→ ${textOf(value)}` : ''];
    return parts.flatMap((part) => cut(part ?? '', GIST_CHARS).split('\n')[0] || []).join(' · ');
  }

  #find(id: string): Run {
    const run = this.runs.find(id);
    return run instanceof LiveRun ? run.view() : run;
  }
}

/** A run's last entries, after the few that came before it. `entries` are its session's, oldest first. */
export function entriesOf(
  { id, createdAt, durationMs }: Pick<RunSummary, 'id' | 'createdAt' | 'durationMs'>,
  entries: TimelineEntry[],
): TimelineEntry[] {
  const end = entries.findIndex(
    ({ type, text, at }) => type === 'run.finished' && text.startsWith(`${id}:`) && at >= createdAt,
  );
  // Its end is not on record if it is still going, if its session ended first, or if newer entries have pushed that out.
  const until = Date.parse(createdAt) + (durationMs ?? Number.POSITIVE_INFINITY);
  const upToEnd = end === -1 ? entries.filter(({ at }) => Date.parse(at) <= until) : entries.slice(0, end + 1);
  const own = upToEnd.filter(({ at }) => at >= createdAt).length;
  return upToEnd.slice(-Math.min(own + BEFORE_ENTRIES, SHOWN_ENTRIES));
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function shown(text: string): string {
  return text.length <= SHOWN_CHARS ? text : `${cut(text, SHOWN_CHARS)}\n[The rest is in \`tabhold run show\`.]`;
}
