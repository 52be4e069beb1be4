// Each of these fails on purpose, to show what a failure leaves behind.
import { expect, test } from 'tabhold/playwright-test';

test.beforeEach(async ({ page }) => {
  await page.goto('/');
  await expect(page.getByLabel('Your name')).toBeVisible();
});

test('a wrong text', async ({ page }) => {
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Coffee shop', { timeout: 500 });
});

test('a picture that has changed', async ({ page }, testInfo) => {
  // A real suite keeps this picture in its repository. Taken here, it suits the fonts of any machine.
  await page.screenshot({ path: testInfo.snapshotPath('door.png', { kind: 'screenshot' }) });
  await page.addStyleTag({ content: 'h1 { color: crimson }' });
  await expect(page).toHaveScreenshot('door.png');
});

test('a button that never comes', async ({ page }) => {
  test.setTimeout(4000);
  await page.getByRole('button', { name: 'Pay' }).click();
});
