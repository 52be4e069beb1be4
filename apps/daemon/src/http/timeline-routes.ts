import { TimelineEntry, TimelineQuery, Why } from '@tabhold/protocol/api/timeline';
import { parseDuration } from '@tabhold/protocol/duration';
import { streamJsonLines } from '../server/streaming.ts';
import { byTime, isListed, type Shelved } from '../timeline/entry.ts';
import type { Timelines } from '../timeline/timelines.ts';
import type { AddOperation } from './operations.ts';

export function addTimelineRoutes(add: AddOperation, timelines: Timelines): void {
  const summary = "A session's timeline, console or requests, also for a day after its end: one JSON object a line";
  const shapes = { query: TimelineQuery, lines: TimelineEntry };
  add('streamTimeline', 'GET /v1/sessions/:session/timeline', summary, shapes, async ({ params, query, reply }) => {
    const { list, since, limit, follow } = query;
    const from = since === undefined ? undefined : momentOf(since);
    const id = timelines.find(params.session);
    await timelines.catchUp(id, list);
    const past = timelines.entries(id, { list, since: from, limit });
    const lines = streamJsonLines(reply);
    let lastType: string | undefined;
    const send = (entry: TimelineEntry): void => {
      lastType = entry.type;
      lines.send(entry);
    };
    const end = (): void => {
      const at = new Date().toISOString();
      if (follow && lastType !== 'session.ended') send({ id: 0, at, type: 'session.ended', text: '', level: 'info' });
      lines.end();
    };
    past.forEach(send);

    const timeline = timelines.living(id);
    if (!follow || !timeline) return end();
    const pass = (changed: Shelved[]): void =>
      changed
        .flatMap((shelved) => (isListed(list, shelved) ? shelved.entry : []))
        .sort(byTime)
        .forEach(send);
    timeline.on('entries', pass).once('ended', end);
    lines.signal.addEventListener('abort', () => timeline.off('entries', pass).off('ended', end));
  });

  const why = "What each of the session's clients waits for, and the likeliest cause";
  add('explainWaits', 'GET /v1/sessions/:session/why', why, { answer: Why }, ({ session }) => timelines.why(session));
}

function momentOf(since: string): number {
  const time = /^\s*\d{4}-\d\d-\d\d/.test(since) ? Date.parse(since.trim()) : Number.NaN;
  return Number.isNaN(time) ? Date.now() - parseDuration(since) : time;
}
