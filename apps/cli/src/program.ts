import { VERSION } from '@tabhold/protocol/version';
import { Command } from 'commander';
import { addAgentCommands } from './commands/agents.ts';
import { addCaptureCommands } from './commands/capture.ts';
import { addCdpCommand } from './commands/cdp.ts';
import { addCompletionCommands } from './commands/completion.ts';
import { addDaemonCommands } from './commands/daemon.ts';
import { addSharedOptions } from './commands/define.ts';
import { addDevToolsCommand } from './commands/devtools.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addExecCommand, addRunCommands } from './commands/exec.ts';
import { addExtensionCommands } from './commands/extension.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addReleaseCommand } from './commands/release.ts';
import { addSessionCommands } from './commands/session.ts';
import { addSkillCommands } from './commands/skill.ts';
import { addStatusCommand } from './commands/status.ts';
import { addTabCommands } from './commands/tab.ts';
import { addTimelineCommands } from './commands/timeline.ts';
import { addUiCommand } from './commands/ui.ts';
import { addVerbCommands } from './commands/verbs.ts';
import { colours } from './terminal/colours.ts';
import { throwUsageErrors } from './usage-errors.ts';
import { VERBS } from './verbs.ts';

const EXAMPLES = `
Examples:
  tabhold open example.com
  tabhold click 'text=Learn more'
  id=$(tabhold session new --attach http://gpu-box:9222)
  tabhold exec -s $id -e "await page.goto('https://example.com')"
  tabhold session url $id
  tabhold status`;

export function createProgram(firstWord?: string): Command {
  const program = new Command('tabhold')
    .description('Keeps browser sessions alive across slow and broken links.')
    .version(VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show help')
    // Otherwise the code in `exec -e '-Value'` would be read as an option of ours.
    .enablePositionalOptions()
    .configureHelp({
      styleTitle: colours.bold,
      styleSubcommandTerm: colours.cyan,
      styleOptionTerm: colours.cyan,
      subcommandTerm: (command) =>
        [command.name(), command.usage().replace(/\[(options|command)\] ?/g, '')].join(' ').trim(),
    })
    .addHelpText('after', EXAMPLES);

  // Declaring every command takes milliseconds, and agents pay for one of these at each step.
  if (firstWord === 'exec') addExecCommand(program);
  else if (VERBS.some(({ name }) => name === firstWord)) addVerbCommands(program);
  else addAllCommands(program);
  addSharedOptions(program);
  throwUsageErrors(program);
  return program;
}

function addAllCommands(program: Command): void {
  program.commandsGroup('Drive a browser:');
  addVerbCommands(program);
  addSessionCommands(program);
  addExecCommand(program);
  addRunCommands(program);
  addTabCommands(program);
  addCaptureCommands(program);
  addCdpCommand(program);
  addReleaseCommand(program);

  program.commandsGroup('See what is going on:');
  addStatusCommand(program);
  addTimelineCommands(program);
  addDoctorCommand(program);
  addHistoryCommands(program);
  addUiCommand(program);
  addDevToolsCommand(program);

  program.commandsGroup('For agents:');
  addAgentCommands(program);
  addSkillCommands(program);

  program.commandsGroup('Set up:');
  addDaemonCommands(program);
  addExtensionCommands(program);
  addCompletionCommands(program);
  program.helpCommand('help [command]', 'show help');
}
