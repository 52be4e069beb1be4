import { expect, test } from '@playwright/test';

test.beforeEach(({ page }) => page.goto('/shop'));

test('an order is placed', async ({ page, browser }) => {
  // The session's own tab may be signed in, and must not end up in a trace.
  expect(browser.contexts().flatMap((context) => context.pages().map((one) => one.url()))).toEqual([page.url()]);
  await page.getByLabel('Name').fill('Zoë');
  await page.getByRole('button').click();
  await expect(page.locator('body')).toMatchAriaSnapshot('- heading "Thanks, Zoë"');
});

test('a change of the page shows in its picture', async ({ page }) => {
  await page.screenshot({ path: test.info().snapshotPath('shop.png') });
  await expect(page).toHaveScreenshot('shop.png');
  await page.evaluate(() => document.body.setAttribute('bgcolor', 'red'));
  await expect(page).not.toHaveScreenshot('shop.png');
});
