// What @playwright/test asks of the server half, through the methods that its matchers call.

import type { Page } from 'playwright-core';
import { describePicture } from '../picture.ts';
import type { PlaywrightScenario } from '../scenario.ts';

function expectScreenshot(page: Page, options: object): Promise<any> {
  return (page as any)._expectScreenshot({ timeout: 5000, ...options });
}

export const assertionScenarios: PlaywrightScenario[] = [
  {
    name: 'a screenshot that does not match comes back with its diff',
    async run({ page }) {
      await page.setViewportSize({ width: 40, height: 30 });
      const expected = await page.screenshot();
      await page.setContent('<body bgcolor="blue">');
      const { errorMessage, actual, diff } = await expectScreenshot(page, { expected });
      return [errorMessage, await page.evaluate(describePicture(actual)), await page.evaluate(describePicture(diff))];
    },
    expected: ['1200 pixels (ratio 1.00 of all image pixels) are different.', '40x30 0,0,255', '40x30 255,0,0'],
  },
];
