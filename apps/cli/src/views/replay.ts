// One page with a session's timeline and pictures. It runs no script and loads nothing, and its policy says so.

import type { TimelineEntry } from '@tabhold/protocol/api/timeline';
import { cut } from '@tabhold/protocol/executor/limits';
import { isFailure } from '@tabhold/protocol/failures';
import { detailsOf, kindOf, TAB_PREFIX, wordsOf } from './timeline.ts';

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const MAX_LISTED_FAILURES = 20;
const LISTED_CHARS = 200;
/** After one of these, a picture no longer shows what a failure left. */
const MOVES_ON = /^(action|navigation)$/;
/** The picture of what a failure left is painted and sent within this time. */
const SETTLE_MS = 1500;

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
body { max-width: 90rem; margin: 0 auto; padding: 1rem }
section { display: flex; flex-wrap: wrap; gap: 1rem; align-items: start; padding: 1rem 0; border-top: 1px solid #8884 }
table { flex: 3 1 30rem; border-collapse: collapse }
td { padding: .1rem .5rem; vertical-align: top; white-space: nowrap }
td:last-child { width: 100%; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: isolate }
figure { flex: 2 1 20rem; margin: 0; position: sticky; top: 1rem }
img { max-width: 100%; border: 1px solid #8888 }
small, time { color: light-dark(#555, #aaa); font-variant-numeric: tabular-nums }
nav li { overflow-wrap: anywhere }
tr { scroll-margin-top: 30vh }
:target { background: #f004 }
@media (width < 640px) {
  tr { display: flex; flex-wrap: wrap }
  td:last-child { padding-bottom: .5rem }
}
.error { color: light-dark(#b00020, #ff8a80) }
.warning { color: light-dark(#805500, #ffd180) }`;

/** Each picture stands beside the entries that led up to it. Both lists are oldest first. */
export function replayPage(title: string, entries: TimelineEntry[], pictures: TimelineEntry[]): string {
  let shown = 0;
  const failures = entries.filter(isFailure).slice(-MAX_LISTED_FAILURES);
  const sections = [...withFailures(pictures, failures, entries), undefined].map((picture) => {
    const next = picture ? entries.findIndex(({ at }, index) => index >= shown && at > picture.at) : -1;
    const rows = entries.slice(shown, next === -1 ? undefined : next);
    shown += rows.length;
    if (!picture && rows.length === 0) return '';
    return `<section><table>${rows.map(row).join('\n')}</table>${picture ? figure(picture) : ''}</section>`;
  });
  const [first] = entries;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width">
<title>${text(title)}</title>
<style>${STYLE}</style>
<h1>${text(title)}</h1>
<p>${first ? `From ${text(first.at.slice(0, 10))}. Times are UTC.` : 'Nothing was recorded.'}</p>
${failures.length > 0 ? `<nav aria-label="Failures"><h2>Jump to a failure</h2><ul>${failures.map(link).join('\n')}</ul></nav>` : ''}
${sections.join('\n')}
</html>
`;
}

/** Puts each failure beside the last picture of what it left. If it changed nothing, that picture is shown again. */
function withFailures(pictures: TimelineEntry[], failures: TimelineEntry[], entries: TimelineEntry[]): TimelineEntry[] {
  const ms = ({ at }: TimelineEntry): number => Date.parse(at);
  const moved = (picture: TimelineEntry, to: number): TimelineEntry => {
    return { ...picture, at: new Date(to).toISOString(), lastAt: picture.at };
  };
  const outcomes = failures.flatMap((failure) => {
    const end = entries.slice(entries.indexOf(failure) + 1).find(({ type }) => MOVES_ON.test(type));
    const until = Math.min(ms(failure) + SETTLE_MS, end ? ms(end) : Number.POSITIVE_INFINITY);
    const left = pictures.findLast((picture) => ms(picture) < until);
    return left ? { failedAt: ms(failure), left } : [];
  });
  const placed = pictures.flatMap((picture) => {
    const own = outcomes.findLast(({ left }) => left === picture);
    if (own) return own.failedAt > ms(picture) ? [picture, moved(picture, own.failedAt)] : picture;
    // It was on its way when the failure came, and shows an earlier moment.
    const overtaken = outcomes.find(({ failedAt, left }) => failedAt <= ms(picture) && ms(picture) <= ms(left));
    return overtaken ? moved(picture, overtaken.failedAt - 1) : picture;
  });
  return placed.sort((a, b) => ms(a) - ms(b));
}

function link(failure: TimelineEntry): string {
  const words = text(cut(wordsOf(failure), LISTED_CHARS));
  return `<li>${time(failure.at)} <a class="error" href="#e${Number(failure.id)}">${words}</a>`;
}

function row(entry: TimelineEntry): string {
  const cells = [
    time(entry.at),
    `<small>${text(entry.targetId?.slice(0, TAB_PREFIX) ?? '')}</small>`,
    text(kindOf(entry)),
    `${text(wordsOf(entry))} <small>${text(detailsOf(entry, utcTime))}</small>`,
  ];
  return `<tr id="e${Number(entry.id)}" class="${text(entry.level)}"><td>${cells.join('<td>')}`;
}

function figure(picture: TimelineEntry): string {
  const image = `<img alt="The tab" loading="lazy" src="data:image/jpeg;base64,${text(picture.jpeg ?? '')}">`;
  const tab = `<small>${text(picture.targetId?.slice(0, TAB_PREFIX) ?? '')}</small>`;
  return `<figure>${image}<figcaption>${time(picture.lastAt ?? picture.at)} ${tab}</figcaption></figure>`;
}

function time(at: string): string {
  return `<time title="${text(at)}">${text(utcTime(at))}</time>`;
}

function utcTime(at: string): string {
  return at.slice(11, 23);
}

function text(value: string): string {
  return value.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
