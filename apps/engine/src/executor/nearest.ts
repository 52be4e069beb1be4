const MOST_NEAR_MATCHES = 5;
const LEAST_LIKENESS = 0.4;
const NAMED_ELEMENT = /^ *- '?([a-z]+)(?: "((?:[^"\\]|\\.)*)")?.*?\[ref=\w+\](?:.*?: (.+))?/;

/** The elements whose role and name are most like the words of a selector, likeliest first. */
export function nearestTo(selector: string, tree: string): string[] {
  const step = selector.split(' >> ').findLast((part) => !/^(nth|visible)=/.test(part)) ?? '';
  const quoted = [...step.matchAll(/"((?:[^"\\]|\\.)*)"/g)].at(-1)?.[1];
  const wanted = lettersOf(quoted ?? step.replace(/^[\w:-]+=/, ''));
  const elements = tree.split('\n').flatMap((line) => {
    const [, role, name, text] = NAMED_ELEMENT.exec(line) ?? [];
    const words = name ?? text;
    return words ? [{ line: line.trim().replace(/:$/, ''), role, like: likeness(wanted, lettersOf(words)) }] : [];
  });
  const alike = elements.filter(({ like }) => like >= LEAST_LIKENESS).sort((a, b) => b.like - a.like);
  const sameRole = elements.filter(({ role }) => step.includes(`role=${role}`) || step.startsWith(`${role}`));
  return [...new Set([...alike, ...sameRole].map(({ line }) => line.slice(0, 200)))].slice(0, MOST_NEAR_MATCHES);
}

function lettersOf(text: string): string {
  return text
    .slice(0, 200)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** The share of their pairs of letters that two texts have in common, or enough if the second holds the first. */
function likeness(wanted: string, found: string): number {
  const pairsOf = (text: string): Set<string> => new Set(Array.from(text.slice(1), (_, at) => text.slice(at, at + 2)));
  const [ours, theirs] = [pairsOf(wanted), pairsOf(found)];
  const shared = (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size || 1);
  return wanted !== '' && found.includes(wanted) ? Math.max(shared, LEAST_LIKENESS) : shared;
}
