export interface Row {
  name: string;
  about: string;
  measure(): Promise<Figure[]>;
}

export interface Figure {
  work: string;
  measured: string;
  baseline: string;
  /** What the target is set on, in `unit`s. */
  score: number;
  unit: '×' | ' round trips' | ' s' | ' MB';
  /** Absent for a figure that is given for comparison. */
  atMost?: number;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Number(ms.toPrecision(3))} ms` : `${(ms / 1000).toFixed(2)} s`;
}

export function timeRatio(work: string, ms: number, baselineMs: number, atMost?: number): Figure {
  return { work, measured: duration(ms), baseline: duration(baselineMs), score: ms / baselineMs, unit: '×', atMost };
}

export function byteRatio(work: string, bytes: number, baselineBytes: number, atMost?: number): Figure {
  const amount = (count: number) => (count < 10_000 ? `${count} B` : `${Math.round(count / 1000)} KB`);
  return {
    work,
    measured: amount(bytes),
    baseline: amount(baselineBytes),
    score: bytes / baselineBytes,
    unit: '×',
    atMost,
  };
}

export function extraRoundTrips(work: string, ms: number, baselineMs: number, rttMs: number, atMost?: number): Figure {
  return { ...timeRatio(work, ms, baselineMs, atMost), score: (ms - baselineMs) / rttMs, unit: ' round trips' };
}

export const STAGES = 4;

/** Level means that the second half of the work added no more than a tenth. */
export function levelling(work: string, readings: number[]): Figure {
  const halfway = readings[STAGES / 2 - 1];
  return {
    work,
    measured: `${readings.map(Math.round).join(', ')} MB by quarter`,
    baseline: `${Math.round(halfway)} MB halfway`,
    score: readings.at(-1) / halfway,
    unit: '×',
    atMost: 1.1,
  };
}
