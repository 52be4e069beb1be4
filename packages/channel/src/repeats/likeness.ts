const MOST_CANDIDATES = 6;
/** A text much longer or shorter has little to give, and would be slow to search. */
const MOST_LENGTH_RATIO = 4;
const PROBES = 16;
const PROBE_LENGTH = 24;
const FEWEST_HITS = 2;
/** How far a probe may have moved, beside what the difference in length explains. */
const DRIFT = 4096;

/** The candidate that is most like `text`, by a few samples, and the first of equals. It is quick to find none. */
export function likest<Candidate extends { text: string }>(
  text: string,
  candidates: Candidate[],
): Candidate | undefined {
  const distance = (other: Candidate): number => Math.abs(Math.log(other.text.length / text.length));
  const nearest = candidates
    .filter((candidate) => distance(candidate) <= Math.log(MOST_LENGTH_RATIO))
    .sort((one, other) => distance(one) - distance(other))
    .slice(0, MOST_CANDIDATES);
  let best: { candidate?: Candidate; hits: number } = { hits: FEWEST_HITS - 1 };
  for (const candidate of nearest) {
    const hits = countHits(text, candidate.text);
    if (hits > best.hits) best = { candidate, hits };
    if (hits === PROBES) break;
  }
  return best.candidate;
}

function countHits(text: string, other: string): number {
  const growth = other.length - text.length;
  let hits = 0;
  for (let probe = 0.5; probe < PROBES; probe++) {
    const at = Math.floor((text.length * probe) / PROBES);
    const around = other.slice(Math.max(0, at + Math.min(0, growth) - DRIFT), at + Math.max(0, growth) + DRIFT);
    if (around.includes(text.slice(at, at + PROBE_LENGTH))) hits++;
  }
  return hits;
}
