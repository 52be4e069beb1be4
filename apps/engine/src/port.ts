import type { Kind } from '@tabhold/protocol/engine/messages';

declare const postMessage: (text: string) => void;

const receiversByKind = new Map<string, (text: string) => void>();

globalThis.onmessage = ({ data }: MessageEvent<string>) => receiversByKind.get(data.charAt(0))?.(data.slice(1));

export function post(kind: Kind, text: string): void {
  postMessage(kind + text);
}

export function receive(kind: Kind, receiver: (text: string) => void): void {
  receiversByKind.set(kind, receiver);
}
