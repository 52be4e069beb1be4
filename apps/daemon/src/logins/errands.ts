/** Works on many origins in pages that no person and no client sees, with one crossing of the link for all of them. */

import type { Place } from '@tabhold/protocol/api/logins';
import type { Earlier } from '@tabhold/protocol/chain/chain';
import pMap from 'p-map';
import { type HiddenPage, isHidingRefused } from '../browsers/own-lane.ts';
import { visit } from './empty-pages.ts';
import { type Document, NoStorage, Planned, type StorageAccess } from './storage-access.ts';

/** Places that are worked on side by side. Each costs a process or two. */
export const AT_ONCE = 6;
/** Of one chain, which the keeper holds in memory. It has a larger errand by itself. */
const MOST_ERRANDS = 100;
const MOST_CHARACTERS = 8 * 2 ** 20;

export interface Errand<T> {
  place: Place;
  /** For each page that it needs, whether that is to be in a process apart. */
  apart: boolean[];
  /** About how many characters it sends. */
  size?: number;
  /** Asks for all that it needs before it waits for anything. */
  work(...documents: Document[]): Promise<T>;
}

type Ended<T> = PromiseSettledResult<T>;

/**
 * Resolves with how each has ended. If one chain holds them all, `andThen` is given its steps, and can add what is to
 * follow their success.
 */
export async function runErrands<T>(
  access: StorageAccess,
  errands: Errand<T>[],
  andThen?: (steps: Earlier[]) => void,
): Promise<Ended<T>[]> {
  const endedByErrand = new Map<Errand<T>, Ended<T>>();
  const runRound = async (round: Errand<T>[], hidden: boolean, then?: typeof andThen): Promise<void> => {
    const rows = Array.from({ length: AT_ONCE }, (_, row) => round.filter((_, at) => at % AT_ONCE === row));
    const [begun, steps] = access.lane.record(() => rows.map((row) => runRow(access, row, hidden)));
    then?.(steps);
    const turnsByRow = await Promise.all(begun);
    const turns = turnsByRow.flat();
    if (hidden && turns.some(({ ended }) => ended.status === 'rejected' && isHidingRefused(ended.reason)))
      return runRound(round, false);
    for (const { errand, ended } of turns) endedByErrand.set(errand, ended);
    const again = turnsByRow.flatMap((row) => row.filter(({ wentWrong }) => wentWrong).slice(1));
    if (again.length > 0)
      await runRound(
        again.map(({ errand }) => errand),
        hidden,
      );
  };
  for (const round of roundsOf(errands.filter((errand) => !isFramed(errand))))
    await runRound(round, true, round.length === errands.length ? andThen : undefined);
  await pMap(errands.filter(isFramed), (errand) => runRound([errand], true), { concurrency: AT_ONCE });
  return errands.map((errand) => endedByErrand.get(errand) as Ended<T>);
}

interface Turn<T> {
  errand: Errand<T>;
  ended: Ended<T>;
  /** The first of a row for which this holds may have cost the others their pages, so those get another turn. */
  wentWrong: boolean;
}

/** One after another in the same pages, as a new page costs the browser more than a navigation. */
async function runRow<T>(access: StorageAccess, row: Errand<T>[], hidden: boolean): Promise<Turn<T>[]> {
  const { lane, browserContextId } = access;
  const count = Math.max(0, ...row.map(({ apart }) => apart.length));
  const pages = Array.from({ length: count }, () => lane.openPage(browserContextId, hidden));
  const close = (): void => {
    for (const page of pages) page.close();
  };
  let last: Earlier[] = [];
  const turns = row.map(async (errand): Promise<Turn<T>> => {
    // It passes however the errand before has ended.
    const begins = lane.call('Browser.getVersion', undefined, undefined, { after: last, always: true, quiet: true });
    const after = [new Planned(begins, begins.result)];
    const views = errand.apart.map((apart, at) => ({ page: pages[at] as HiddenPage, apart, after }));
    const [working, steps] = lane.record(() => visit(access, errand.place, views, errand.work));
    last = steps;
    const [ended] = await Promise.allSettled([working]);
    const hangs = await access.withinTabPatience(Promise.allSettled(steps.map(({ result }) => result))).then(
      () => false,
      () => true,
    );
    // That ends the step that hangs, for which the next errand is waiting.
    if (hangs || isFramed(errand)) close();
    return { errand, ended, wentWrong: hangs || (ended.status === 'rejected' && !(ended.reason instanceof NoStorage)) };
  });
  if (!row.some(isFramed)) for (const page of pages) page.closeAfter(last);
  return Promise.all(turns);
}

/** It takes several crossings. */
function isFramed({ place }: Errand<unknown>): boolean {
  return Boolean(place.within?.length);
}

function* roundsOf<T>(errands: Errand<T>[]): Generator<Errand<T>[]> {
  let round: Errand<T>[] = [];
  let characters = 0;
  for (const errand of errands) {
    characters += errand.size ?? 0;
    if (round.length === MOST_ERRANDS || (round.length > 0 && characters > MOST_CHARACTERS)) {
      yield round;
      [round, characters] = [[], errand.size ?? 0];
    }
    round.push(errand);
  }
  if (round.length > 0) yield round;
}
