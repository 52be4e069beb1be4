/** Works on many origins in pages that no person and no client sees, with one crossing of the link for all of them. */

import type { Place } from '@tabhold/protocol/api/logins';
import type { Earlier } from '@tabhold/protocol/chain/chain';
import pMap from 'p-map';
import { isHidingRefused } from '../browsers/own-lane.ts';
import { visit } from './empty-pages.ts';
import type { Document, StorageAccess } from './storage-access.ts';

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
  const runRound = async (round: Errand<T>[], hidden = true): Promise<void> => {
    const begun: Begun<T>[] = [];
    for (const errand of round) begun.push(begin(access, errand, hidden, begun.at(-AT_ONCE)?.closing));
    if (hidden && round.length === errands.length && !round.some(isFramed))
      andThen?.(begun.flatMap(({ steps }) => steps));
    const ended = await Promise.allSettled(begun.map(({ done }) => done));
    for (const [at, errand] of round.entries()) endedByErrand.set(errand, ended[at] as Ended<T>);
    const refused = round.filter((_, at) => ended[at]?.status === 'rejected' && isHidingRefused(ended[at].reason));
    if (hidden && refused.length > 0) await runRound(refused, false);
  };
  for (const round of roundsOf(errands.filter((errand) => !isFramed(errand)))) await runRound(round);
  await pMap(errands.filter(isFramed), (errand) => runRound([errand]), { concurrency: AT_ONCE });
  return errands.map((errand) => endedByErrand.get(errand) as Ended<T>);
}

interface Begun<T> {
  done: Promise<T>;
  steps: Earlier[];
  /** The steps that close its pages, and so make room for another's. */
  closing: Earlier[];
}

function begin<T>(access: StorageAccess, errand: Errand<T>, hidden: boolean, after?: Earlier[]): Begun<T> {
  const { lane, browserContextId } = access;
  const views = errand.apart.map((apart) => ({ page: lane.openPage(browserContextId, hidden, after), apart }));
  const close = (): void => {
    for (const { page } of views) page.close();
  };
  const [working, steps] = lane.record(() => visit(access, errand.place, views, errand.work));
  if (isFramed(errand)) return { done: working.finally(close), steps, closing: [] };
  // Closing a page that hangs ends its steps, which the next errand is waiting for.
  working.catch(close);
  return { done: working, steps, closing: views.map(({ page }) => page.closeAfter(steps)) };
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
