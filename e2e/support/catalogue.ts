import { seeded } from './random.ts';

const WORDS =
  'oak steel linen amber folding compact outdoor classic lamp chair kettle basket shelf blanket mirror clock'.split(
    ' ',
  );

/** A shop page of 12,000 items, whose aria snapshot is about 1.6 million characters, with a search form on top. */
export function cataloguePage(): string {
  const draw = seeded(12);
  const words = (count: number) =>
    Array.from({ length: count }, () => WORDS[Math.floor(draw([0, WORDS.length]))]).join(' ');
  const items = Array.from(
    { length: 12_000 },
    (_, n) => `<li><a href="/item/${n}">Item ${n}: ${words(3)}</a> ${words(7)}, $${draw([1, 999]).toFixed(2)}</li>`,
  );
  return `<!doctype html><title>Catalogue</title>
    <input id=query><button id=search onclick="document.title = 'Found ' + query.value">Search</button>
    <ul>${items.join('')}</ul>`;
}
