// What @playwright/test asks of the server half, through the methods that its matchers call.

import type { Page } from 'playwright-core';
import { describePicture } from '../picture.ts';
import type { PlaywrightScenario } from '../scenario.ts';

function expectScreenshot(page: Page, options: object): Promise<any> {
  return (page as any)._expectScreenshot({ timeout: 5000, ...options });
}

export const assertionScenarios: PlaywrightScenario[] = [
  ...(['png', 'webp'] as const).map(
    (type): PlaywrightScenario => ({
      name: `a ${type} screenshot that does not match comes back with its diff`,
      async run({ page }) {
        await page.setViewportSize({ width: 40, height: 30 });
        const expected = await page.screenshot({ type });
        await page.setContent('<body bgcolor="blue">');
        const { errorMessage, diff, actual } = await expectScreenshot(page, { expected, type });
        const again = await expectScreenshot(page, { expected: actual, type });
        const pictures = await Promise.all([actual, diff].map((each) => page.evaluate(describePicture(each))));
        return [errorMessage, ...pictures, again.errorMessage];
      },
      expected: [
        '1200 pixels (ratio 1.00 of all image pixels) are different.',
        '40x30 0,0,255',
        '40x30 255,0,0',
        undefined,
      ],
    }),
  ),
];
