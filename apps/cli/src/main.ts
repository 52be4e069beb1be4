import timers from 'node:timers/promises';
import { fileError } from '@tabhold/client/file-error';
import { EXIT_CODES, TabholdError } from '@tabhold/protocol/errors';
import { awake } from '@tabhold/protocol/time/awake';
import { leaveOutSleep } from '@tabhold/protocol/time/node-time';
import { createProgram } from './program.ts';
import { printError, printJson, showNotices } from './terminal/output.ts';

const EXIT_BROKEN_PIPE = 141;

async function main(args: string[]): Promise<void> {
  leaveOutSleep(awake, timers);
  // As in `tabhold events --follow | head`. A run goes on in the daemon.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') printError(fileError('write', 'stdout', error).toJSON());
    process.exit(error.code === 'EPIPE' ? EXIT_BROKEN_PIPE : 1);
  });
  showNotices();
  try {
    await createProgram(args[0]).parseAsync(args, { from: 'user' });
  } catch (thrown) {
    const error = TabholdError.from(thrown);
    // Not read from the parsed options, since it may be the parsing that failed.
    if (args.includes('--json')) printJson({ error });
    else printError(error.toJSON());
    process.exitCode = EXIT_CODES[error.code];
  }
}

void main(process.argv.slice(2));
