import { TabholdError } from './errors.ts';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;

/** Reads `500ms`, `30s`, `5m`, `2h` or `7d` as milliseconds. A bare number is refused: its unit would be a guess. */
export function parseDuration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(text.trim().toLowerCase()) ?? [];
  if (unit === undefined) {
    throw new TabholdError('usage', `${JSON.stringify(text)} is not a duration.`, {
      fix: 'Write a number with a unit, such as 500ms, 30s, 5m or 2h.',
    });
  }
  return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
}

/** Milliseconds in the largest unit that fits, to one decimal: `1.5s`, `10m`. */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).findLast(([, size]) => ms >= size) ?? ['ms', 1];
  return `${unit === 'ms' ? Math.round(ms) : Number((ms / size).toFixed(1))}${unit}`;
}
