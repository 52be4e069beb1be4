import { TabholdError } from '@tabhold/protocol/errors';
import type { Command, CommanderError } from 'commander';
import { quotingFix } from './shell-quotes.ts';

/** Makes commander's complaints our errors, with exit code 2 and a JSON form, in this command and all below it. */
export function throwUsageErrors(command: Command): void {
  command.configureOutput({ outputError: () => {} }).exitOverride((error) => {
    if (error.exitCode !== 0) throw usageError(command, error);
  });
  command.commands.forEach(throwUsageErrors);
}

function usageError(command: Command, { code, message }: CommanderError): TabholdError {
  const name = fullName(command);
  if (code === 'commander.help') return new TabholdError('usage', `\`${name}\` needs one of its commands.`);
  // What follows the `=` of a mistyped option may be a secret.
  const [complaint = '', guess] = message.replace(/^(error: unknown option '[^=]+)=[\s\S]*'/, "$1'").split('\n');
  const sentence = complaint.replace(/^error: (.)/, (_all, first) => first.toUpperCase()).replace(/\.?$/, '.');
  const quoting = code === 'commander.excessArguments' ? quotingFix(wordsOf(command)) : undefined;
  if (code === 'commander.excessArguments' && command.name() === 'exec') {
    return new TabholdError('usage', '`tabhold exec` takes no arguments.', {
      fix: quoting ?? 'Write -e "code", or -f <file>.',
    });
  }
  const fix = (code === 'commander.unknownCommand' && nestedGuess(command)) || guess?.slice(1, -1);
  return new TabholdError('usage', sentence, { fix: quoting ?? fix ?? `See \`${name} --help\`.` });
}

/** `tabhold stop` for `tabhold daemon stop`. */
function nestedGuess(command: Command): string | undefined {
  const [typed = ''] = command.args;
  const found = command.commands
    .flatMap((group) => group.commands)
    .filter((leaf) => [leaf.name(), ...leaf.aliases()].includes(typed))
    .map((leaf) => `\`${fullName(leaf)}\``);
  return found.length === 0 ? undefined : `Did you mean ${found.join(' or ')}?`;
}

/** The command's own arguments lack the options that it has already taken. */
function wordsOf(command: Command): string[] {
  return (command.parent ?? command).args;
}

function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}
