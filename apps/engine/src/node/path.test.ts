import { expect, test } from 'vitest';
import { path } from './path.ts';

test.each(['D:/tabhold/engines/a', '/home/zoë/engines/a'])('a file that is resolved in %s stays there', (folder) => {
  expect(path.resolve(folder, 'upload/../one.txt')).toBe(`${folder}/one.txt`);
  expect([path.isAbsolute(folder), path.isAbsolute('one.txt')]).toEqual([true, false]);
});

// Playwright asks this of each file that a script uploads by its path.
test("a script's own path on Windows is absolute and fully resolved", () => {
  const file = 'C:\\Users\\me\\large.bin';
  expect([path.isAbsolute(file), path.resolve(file)]).toEqual([true, file]);
});
