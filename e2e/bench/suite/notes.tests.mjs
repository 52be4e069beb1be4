import { test as base, expect } from '@playwright/test';

const overCdp = async ({ playwright }, use, { parallelIndex }) => {
  const browser = await playwright.chromium.connectOverCDP(process.env.CDP_URLS.split(' ')[parallelIndex]);
  await use(browser);
  await browser.close();
};
const test = process.env.CDP_URLS ? base.extend({ browser: [overCdp, { scope: 'worker' }] }) : base;

async function add(page, text) {
  await page.getByLabel('New note').fill(text);
  await page.getByRole('button', { name: 'Add' }).click();
}

test('a visitor is asked to sign in', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByRole('heading')).toHaveText('Sign in');
});

test('signing in shows the notes', async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Name').fill('Ada');
  await page.getByRole('button', { name: 'Enter' }).click();
  await expect(page.getByRole('heading')).toHaveText('Notes of Ada');
});

test('an empty name is refused', async ({ page }) => {
  await page.goto('/');
  await page.getByRole('button', { name: 'Enter' }).click();
  await expect(page.getByRole('alert')).toHaveText('Give a name.');
});

test.describe('signed in', () => {
  test.beforeEach(async ({ context, page, baseURL }) => {
    await context.addCookies([{ name: 'user', value: 'Ada', url: baseURL }]);
    await page.goto('/');
  });

  test('a note is added', async ({ page }) => {
    await add(page, 'Milk');
    await expect(page.getByRole('listitem')).toHaveText(['Milk']);
  });

  test('a note outlasts a reload', async ({ page }) => {
    await add(page, 'Milk');
    await page.reload();
    await expect(page.getByRole('listitem')).toHaveText(['Milk']);
  });

  test('a note is ticked off', async ({ page }) => {
    await add(page, 'Milk');
    await page.getByRole('checkbox').check();
    await expect(page.getByRole('status')).toHaveText('0 left');
  });

  test('clearing asks first', async ({ page }) => {
    await add(page, 'Milk');
    page.once('dialog', (dialog) => dialog.accept());
    await page.getByRole('button', { name: 'Clear' }).click();
    await expect(page.getByRole('listitem')).toHaveCount(0);
  });

  test('the help opens in a tab of its own', async ({ page }) => {
    const [help] = await Promise.all([page.waitForEvent('popup'), page.getByRole('link', { name: 'Help' }).click()]);
    await expect(help).toHaveTitle('/help');
  });

  test('a tip comes from the server', async ({ page }) => {
    await page.route('**/tip', (route) => route.fulfill({ body: 'Be brief.' }));
    await page.getByRole('button', { name: 'Tip' }).click();
    await expect(page.getByRole('alert')).toHaveText('Be brief.');
  });

  test('signing out drops the cookie', async ({ context, page }) => {
    await page.getByRole('button', { name: 'Sign out' }).click();
    await expect(page.getByRole('heading')).toHaveText('Sign in');
    expect(await context.cookies()).toEqual([]);
  });
});
