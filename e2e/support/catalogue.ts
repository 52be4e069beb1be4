import { seeded } from './random.ts';

const WORDS =
  'oak steel linen amber folding compact outdoor classic lamp chair kettle basket shelf blanket mirror clock'.split(
    ' ',
  );

/** A shop page with a search form on top. The aria snapshot of 12,000 items is about 1.6 million characters. */
export function cataloguePage(length = 12_000): string {
  const draw = seeded(12);
  const words = (count: number) =>
    Array.from({ length: count }, () => WORDS[Math.floor(draw([0, WORDS.length]))]).join(' ');
  const items = Array.from(
    { length },
    (_, n) => `<li><a href="/item/${n}">Item ${n}: ${words(3)}</a> ${words(7)}, $${draw([1, 999]).toFixed(2)}</li>`,
  );
  return `<!doctype html><title>Catalogue</title>
    <input id=query><button id=search onclick="document.title = 'Found ' + query.value">Search</button>
    <ul>${items.join('')}</ul>`;
}

/** Scripts for that page. The first puts "changed" in its middle, and the second "brass" near its top. */
export const CHANGE_WORD = `{
  const items = document.querySelectorAll('li');
  const text = items[items.length >> 1].lastChild;
  text.data = text.data.replace(/\\w+/, 'changed');
}`;
export const INSERT_ITEM = `document.querySelectorAll('li')[3]
  .insertAdjacentHTML('afterend', '<li><a href="/item/new">Item new: brass hook</a> for a coat, $12.00</li>')`;
