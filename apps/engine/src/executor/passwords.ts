// Playwright's aria tree shows what every field holds. A snapshot is printed, stored with its run, and read by a model.

/** A text field with its value, which is a child if the field has a placeholder. */
const FILLED =
  /^( *- '?textbox(?: "(?:[^"\\\n]|\\.)*")?(?: \[[^\]\n]*\])*? \[ref=(\w+)\][^:\n]*:(?:\n *- \/placeholder: .*\n *- text:)? )(.+)/gm;
/** A control with its name, which includes the value of any other field in its label. */
const LABELLED =
  /^( *- ('?)(?:checkbox|radio|switch|combobox|listbox|textbox|spinbutton|slider) ")((?:[^"\\\n]|\\.)*)/gm;
const MASK = '••••';

export async function maskPasswords(tree: string, isPassword: (ref: string) => Promise<boolean>): Promise<string> {
  const fields = [...tree.matchAll(FILLED)].map(([, , ref = '', value = '']) => ({ ref, value }));
  const verdicts = await Promise.all(fields.map(({ ref }) => isPassword(ref)));
  const passwords = fields.filter((_, at) => verdicts[at]);
  const maskName = (name: string, inSingleQuotes: boolean): string =>
    passwords.reduce((rest, { value }) => {
      const escaped = (value.startsWith('"') ? value : JSON.stringify(value)).slice(1, -1);
      return ` ${rest} `
        .replaceAll(` ${inSingleQuotes ? escaped.replaceAll("'", "''") : escaped} `, ` ${MASK} `)
        .slice(1, -1);
    }, name);
  return tree
    .replace(FILLED, (whole, start: string, ref: string) =>
      passwords.some((one) => one.ref === ref) ? start + MASK : whole,
    )
    .replace(LABELLED, (_, start: string, quote: string, name: string) => start + maskName(name, quote !== ''));
}
