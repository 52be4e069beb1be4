import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { repoPath } from '../support/repo.ts';

const inDocs = readdirSync(repoPath('docs')).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...inDocs.map((name) => `docs/${name}`)];

const proseOf = (page) => readFileSync(repoPath(page), 'utf8').replace(/^```.*?^```/gms, '');

/** As GitHub names them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    from: page,
    to: path ? join(dirname(page), path) : page,
    anchor,
  }));

test('every link in the manual leads to a file and a heading that exist', () => {
  const leads = ({ to, anchor }) => existsSync(repoPath(to)) && (!anchor || anchorsOf(to).includes(anchor));

  expect(pages.flatMap(linksOf).filter((link) => !leads(link))).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  const listed = linksOf('README.md').map(({ to }) => to);

  expect(pages.filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual([]);
});
