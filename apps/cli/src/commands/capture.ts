import { writeFileSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { fileError } from '@tabhold/client/file-error';
import { takeScreenshot, takeSnapshot, whyEmpty } from '@tabhold/client/runs/capture';
import type { Snapshot, TakeSnapshot } from '@tabhold/protocol/api/runs';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Command } from 'commander';
import { timeout, wholeNumber } from '../option-values.ts';
import { hint, print, printData, warn } from '../terminal/output.ts';
import { safeLine } from '../terminal/text.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';

const TYPES: Record<string, 'png' | 'jpeg'> = { '': 'png', '.png': 'png', '.jpg': 'jpeg', '.jpeg': 'jpeg' };

export function addCaptureCommands(program: Command): void {
  command(program, 'snapshot', 'print the current tab as an aria tree with refs', [
    'snapshot -i',
    'snapshot --find checkout',
    `exec -e "await page.locator('aria-ref=e5').click()"`,
  ])
    .addOption(sessionOption())
    .option('-i, --interactive', 'only what can be clicked or typed in')
    .option('--find <text>', 'only the lines with this text, and their ancestors')
    .option('--diff', 'only what changed since the last snapshot')
    .option('--root <ref or selector>', 'only this element')
    .option('--depth <n>', 'only this many levels', wholeNumber('--depth', 1000, 1))
    .option('--max-chars <n>', 'cut it after this many characters', wholeNumber('--max-chars', 2 ** 30, 1))
    .option('--timeout <duration>', 'give up after this long (default: 60s)', timeout)
    .action(action(snapshot));
  command(program, 'screenshot [file]', 'save a picture of the current tab, and print its path', [
    'screenshot',
    'screenshot --full-page receipt.jpg',
    'tabhold screenshot - > page.png',
  ])
    .addOption(sessionOption())
    .option('--full-page', 'the whole page, not just what is in view')
    .option('--timeout <duration>', 'give up after this long (default: 60s)', timeout)
    .action(action(screenshot));
}

async function snapshot(call: Invocation<TakeSnapshot & { timeout?: number }>): Promise<void> {
  const { interactive, find, diff, root, depth, maxChars, timeout: timeoutMs } = call.options;
  const asked = { interactive, find, diff, root, depth, maxChars, timeoutMs };
  const taken: Snapshot = await takeSnapshot(call.api, call.session(), asked);
  await call.show(taken, () => {
    if (taken.snapshot === '') hint(whyEmpty(asked));
    else printData(`${taken.snapshot.trimEnd()}\n`);
    taken.warnings.forEach(warn);
  });
}

async function screenshot(call: Invocation<{ fullPage?: boolean; timeout?: number }>): Promise<void> {
  const { fullPage, json, timeout: timeoutMs } = call.options;
  const [file = `screenshot-${new Date().toISOString().replace(/[:.]/g, '-')}.png`] = call.args;
  const type = TYPES[extname(file).toLowerCase()];
  if (type === undefined) {
    throw new TabholdError('usage', `A screenshot cannot be a ${extname(file)} file.`, {
      fix: 'End its name in .png or .jpg.',
    });
  }
  if (file === '-' && (json || process.stdout.isTTY)) {
    throw new TabholdError('usage', 'A picture on stdout needs a pipe or a file, and no --json.');
  }
  const { bytes, warnings } = await takeScreenshot(call.api, call.session(), { type, fullPage, timeoutMs });
  if (!json) warnings.forEach(warn);
  if (file === '-') return void process.stdout.write(bytes);
  const path = resolve(file);
  try {
    writeFileSync(path, bytes);
  } catch (error) {
    throw fileError('write', path, error);
  }
  await call.show({ path, size: bytes.length, warnings }, () => print(safeLine(path)));
}
