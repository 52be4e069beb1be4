import type { Check } from '@tabhold/protocol/api/doctor';
import type { Unreleased } from '@tabhold/protocol/api/status';
import { fail, warn } from '@tabhold/protocol/checks';
import { describeUnreleased } from '@tabhold/protocol/unreleased';

export function checkRelease(browser: Unreleased): Check {
  const { id, cause } = browser;
  const message = `Browser ${id} ${describeUnreleased(browser)}`;
  if (cause === null) return warn(`release ${id}`, message, null);
  const fix = `\`tabhold release\` tries now and shows more. If the browser has ended, run \`tabhold release ${id} --forget\`.`;
  return fail(`release ${id}`, message, fix);
}
