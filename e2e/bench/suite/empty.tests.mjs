import { expect, test } from '@playwright/test';

for (const number of [1, 2, 3, 4, 5, 6, 7]) {
  test(`blank page ${number}`, ({ page }) => expect(page.url()).toBe('about:blank'));
}
