import Fuse from 'fuse.js';

const MOST_NEAR_MATCHES = 5;
const NAMED_ELEMENT = /^ *- '?([a-z]+)(?: "((?:[^"\\]|\\.)*)")?.*?\[ref=\w+\](?:.*?: (.+))?/;

/** The elements whose role and name are most like the words of a selector, likeliest first. */
export function nearestTo(selector: string, tree: string): string[] {
  const elements = tree.split('\n').flatMap((line) => {
    const [, role, name, text] = NAMED_ELEMENT.exec(line) ?? [];
    return (name ?? text) ? [{ line: line.trim().replace(/:$/, ''), role, name: name ?? text }] : [];
  });
  const step = selector.split(' >> ').findLast((part) => !/^(nth|visible)=/.test(part)) ?? '';
  const quoted = [...step.matchAll(/"((?:[^"\\]|\\.)*)"/g)].at(-1)?.[1];
  const words = quoted ?? step.replace(/^[\w:-]+=/, '').replace(/[^\p{L}\p{N}]+/gu, ' ');
  const index = new Fuse(elements, { keys: ['name'], ignoreLocation: true, threshold: 0.45 });
  const sameRole = elements.filter(({ role }) => step.includes(`role=${role}`) || step.startsWith(`${role}`));
  const found = [...index.search(words.trim().slice(0, 64)).map(({ item }) => item), ...sameRole];
  return [...new Set(found.map(({ line }) => line.slice(0, 200)))].slice(0, MOST_NEAR_MATCHES);
}
