// Playwright's aria tree shows what every field holds. A snapshot is printed, stored with its run, and read by a model.

/** A text field with its value, which is a child if the field has a placeholder. */
const FILLED =
  /^( *- '?textbox(?: "(?:[^"\\\n]|\\.)*")?(?: \[[^\]\n]*\])*? \[ref=(\w+)\][^:\n]*:(?:\n *- \/placeholder: .*\n *- text:)? ).+/gm;

export async function maskPasswords(tree: string, isPassword: (ref: string) => Promise<boolean>): Promise<string> {
  const refs = [...tree.matchAll(FILLED)].map(([, , ref = '']) => ref);
  const hidden = new Set(await Promise.all(refs.map(async (ref) => (await isPassword(ref)) && ref)));
  return tree.replace(FILLED, (whole, upToValue: string, ref: string) =>
    hidden.has(ref) ? `${upToValue}••••` : whole,
  );
}
