// For a local browser, import from '@playwright/test' instead. Nothing else differs.
import { expect, test } from 'tabhold/playwright-test';

test.beforeEach(async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Your name').fill('Zoë');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByText('Hello, Zoë.')).toBeVisible();
});

test('the basket adds up, and outlasts a reload', async ({ page }) => {
  await page.getByRole('button', { name: 'Add Assam' }).click();
  await expect(page.getByRole('status')).toHaveText('Total: €4');
  await page.getByRole('button', { name: 'Add Sencha' }).click();
  await expect(page.getByRole('status')).toHaveText('Total: €10');

  await page.reload();
  await expect(page.getByRole('list', { name: 'Basket' }).getByRole('listitem')).toHaveText(['Assam', 'Sencha']);
});

test('a fault of the server is shown to the customer', async ({ page }) => {
  await page.getByRole('button', { name: 'Gift wrap' }).click();
  await expect(page.getByRole('alert')).toHaveText('We have run out of ribbon.');
});

test('after signing out, the basket is closed', async ({ page }) => {
  await page.getByRole('button', { name: 'Sign out' }).click();
  await expect(page.getByLabel('Your name')).toBeVisible();
  const response = await page.request.post('/api/basket', { data: { name: 'Assam' } });
  expect(response.status()).toBe(401);
});
