import type { Message } from '@tabhold/playwright/internals';

/**
 * A request engine asks for cookies by host, since the rest of a URL may be a secret. Playwright takes only whole URLs,
 * so it is asked for all, and those of other hosts are left out here, before they cross the link.
 */
export function narrowCookies(send: (message: Message) => void): {
  note(call: Message): void;
  send(message: Message): void;
} {
  const hostsById = new Map<Message['id'], string>();
  return {
    note({ id, method, params }): void {
      if (method === 'cookies' && params?.host) hostsById.set(id, params.host);
    },
    send(message): void {
      const host = hostsById.get(message.id);
      if (!hostsById.delete(message.id) || !message.result) return send(message);
      const fits = ({ domain }: { domain: string }): boolean => `.${host}`.endsWith(domain.replace(/^\.?/, '.'));
      send({ ...message, result: { cookies: message.result.cookies.filter(fits) } });
    },
  };
}
