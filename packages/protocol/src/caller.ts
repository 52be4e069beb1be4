// What a client on the daemon's machine tells of its environment. Every call loads this, so it imports no schema.

export type Variables = Record<string, string | undefined>;

/** With the variables of whoever asked for it, if that was a client on this machine. */
export type Called<T> = T & { caller?: Variables | undefined };

/** The variables of a group only make sense together, so all of them are taken from one place. */
export const GROUPS = {
  agent: /^SSH_(AUTH_SOCK|AGENT_PID)$/i,
  kerberos: /^KRB5CCNAME$/i,
  display: /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_SESSION_TYPE)$/i,
  desktop: /^(XDG_RUNTIME_DIR|XDG_CURRENT_DESKTOP|DBUS_SESSION_BUS_ADDRESS)$/i,
  proxy: /^(npm_config_)?((https?|all|no)_)?proxy$/i,
  authorities: /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/i,
  path: /^PATH$/i,
};

/** Node takes 16 KiB of headers in all. */
const MAX_HEADER_CHARS = 14_000;

export function variablesIn(group: RegExp, variables: Variables): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => group.test(name)));
}

/**
 * The value of `Header.caller`. With `whole` it has the other variables too, for an ssh whose `ProxyCommand` may need
 * any. Of those that do not fit, the largest are left out.
 */
export function encodeCaller(env: Variables, { whole }: { whole: boolean }): string {
  const isGrouped = (name: string): boolean => Object.values(GROUPS).some((group) => group.test(name));
  const wanted = Object.entries(env)
    .filter(([name]) => isGrouped(name) || (whole && !name.startsWith('TABHOLD_')))
    .map(([name, value = '']) => ({ name, text: new URLSearchParams([[name, value]]).toString() }))
    .sort((a, b) => Number(isGrouped(b.name)) - Number(isGrouped(a.name)) || a.text.length - b.text.length);
  let header = '';
  for (const { text } of wanted) if (header.length + text.length < MAX_HEADER_CHARS) header += `${text}&`;
  return header;
}

export function decodeCaller(header: string): Variables {
  const usable = [...new URLSearchParams(header)].filter(
    ([name, value]) => /^[^=]+$/.test(name) && !`${name}${value}`.includes('\0'),
  );
  return Object.fromEntries(usable);
}
