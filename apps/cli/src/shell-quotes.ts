// cmd does not take single quotes for quotes, and Windows PowerShell drops the double quotes inside them. What is left
// of a command that was written for sh then fails far from the cause.

import { thisSystem } from '@tabhold/client/system';
import { type ErrorBody, TabholdError } from '@tabhold/protocol/errors';

const QUOTING = `Put double quotes outside and single quotes inside, as in -e "page.click('text=Buy')", or use -f <file>.`;
const CMD = 'cmd does not take single quotes for quotes';
const POWERSHELL = 'Windows PowerShell drops double quotes that stand inside single quotes';

/** Why a command line may not have parsed. */
export function quotingFix(args: string[]): string | undefined {
  if (thisSystem().posix) return undefined;
  if (args[0] === 'cdp') return jsonFix();
  if (args.some((arg) => /^(--[\w-]+=)?'/.test(arg))) {
    return `${CMD}. ${args.includes('exec') ? QUOTING : 'Put double quotes in their place.'}`;
  }
  return args.includes('-e') || args.includes('--eval') ? `${POWERSHELL}. ${QUOTING}` : undefined;
}

/** How to get JSON past the shell. No one spelling does that in cmd and in every version of PowerShell. */
export function jsonFix(): string {
  const json = '{"url":"https://example.com"}';
  if (thisSystem().posix) return `Write them like '${json}', in single quotes.`;
  return `In cmd, write them like ${JSON.stringify(json)}. In PowerShell, pipe them: '${json}' | tabhold cdp <method> -`;
}

/** With no space in it, such a script arrives as one string, which would be printed as if it had run. */
export function refuseQuoted(code: string): void {
  if (thisSystem().posix || !/^'[^']*'?$/.test(code)) return;
  throw new TabholdError('usage', `The script arrived inside single quotes, as ${CMD}. Nothing ran.`, { fix: QUOTING });
}

/** A string that has lost its quotes reads as bad syntax, or as an unknown name. */
export function explainLostQuotes(code: string | undefined, error: ErrorBody | null): void {
  if (!error || code === undefined || thisSystem().posix || /["'`]/.test(code)) return;
  if (/SyntaxError|ReferenceError/.test(error.message)) {
    error.fix ??= `The script arrived with no quotes in it. ${POWERSHELL}. ${QUOTING}`;
  }
}
