// The daemon's advice names shell commands, and a model behind MCP may have no shell.

/** By what follows `tabhold`. */
const TOOLS: [RegExp, string][] = [
  [/^tab (list|new|select|close|restore)\b.*/, 'the `tabs` tool (action $1)'],
  [/^(snapshot|screenshot|status|timeline)\b.*/, 'the `$1` tool'],
  [/^(console|requests)\b.*/, 'the `timeline` tool (list $1)'],
  [/^why\b.*/, 'the `status` tool'],
  [/^run (?:wait|show) (\w+)$/, 'the `wait` tool (run $1)'],
  [/^run cancel (\w+)$/, 'the `wait` tool (run $1, with cancel)'],
  [/^run list$/, 'the `timeline` tool'],
];

export function inToolWords(advice: string): string {
  return advice
    .replace(/(\b[Rr]un )?`tabhold ([^`]+)`/g, (whole, run: string | undefined, words: string) => {
      const [pattern, tool] = TOOLS.find(([one]) => one.test(words)) ?? [];
      if (!pattern || !tool) return `${whole} (no tool does this: ask the user)`;
      return `${run ? (run === 'Run ' ? 'Call ' : 'call ') : ''}${words.replace(pattern, tool)}`;
    })
    .replace('with --timeout', 'with `timeout`');
}
