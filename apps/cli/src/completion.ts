// The shell scripts only hand the typed words back to us, so completion cannot fall behind the commands.

import type { Command, Option } from 'commander';

export const COMPLETION_SCRIPTS: Record<string, string> = {
  bash: `_tabhold() {
  local IFS=$'\\n'
  COMPREPLY=($(tabhold __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _tabhold tabhold`,
  zsh: `#compdef tabhold
_tabhold() {
  local -a found
  found=(\${(f)"$(tabhold __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null | tr '\\t' ':')"})
  _describe tabhold found || _files
}
if [[ $funcstack[1] == _tabhold ]]; then _tabhold; else compdef _tabhold tabhold; fi`,
  fish: `function __tabhold_complete
  set -l current (commandline -ct)
  set -l found (tabhold __complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c tabhold -f -a '(__tabhold_complete)'`,
};

export interface Candidate {
  word: string;
  description: string;
}

/** What the last of `words` could become. Nothing means a file name. */
export async function complete(
  program: Command,
  words: string[],
  sessions: () => Promise<Candidate[]>,
): Promise<Candidate[]> {
  const current = words.at(-1) ?? '';
  let command = program;
  let awaitingValue: Option | undefined;
  let positionals = 0;
  // bash makes three words of `--link=auto`.
  for (const word of words.slice(0, -1).filter((word) => word !== '=')) {
    const next = command.commands.find((each) => each.name() === word || each.aliases().includes(word));
    if (awaitingValue) awaitingValue = undefined;
    else if (word.startsWith('-'))
      awaitingValue = command.options.find((each) => each.required && [each.long, each.short].includes(word));
    else if (next) command = next;
    else positionals++;
  }

  async function candidates(): Promise<Candidate[]> {
    const help = command.createHelp();
    if (!awaitingValue && current.startsWith('-')) {
      return help.visibleOptions(command).map(({ long = '', description }) => ({ word: long, description }));
    }
    const slot = awaitingValue ?? command.registeredArguments[positionals];
    if (slot?.name() === 'session') return sessions();
    if (slot) return (slot.argChoices ?? []).map((word) => ({ word, description: '' }));
    return help.visibleCommands(command).map((each) => ({ word: each.name(), description: each.description() }));
  }
  return (await candidates()).filter(({ word }) => word.startsWith(current));
}
