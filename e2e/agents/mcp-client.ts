import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { defer } from '../support/cleanup.ts';
import { neutralEnvironment } from '../support/program.ts';
import type { Tabhold } from '../support/tabhold.ts';

/** The SDK's own client, on a server that runs in this tabhold's folder. */
export async function connectMcp(tabhold: Tabhold, [command, ...args]: string[], variables = {}) {
  const env = { ...neutralEnvironment(), ...tabhold.env, ...variables } as Record<string, string>;
  const client = new Client({ name: 'e2e', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, env, cwd: tabhold.folder, stderr: 'ignore' }));
  defer(() => client.close());

  async function call(name: string, input = {}, signal?: AbortSignal) {
    const { content, isError = false }: any = await client.callTool({ name, arguments: input }, undefined, { signal });
    return { content, isError, text: content.map((part) => part.text ?? '').join('\n') };
  }
  /** A call that must succeed. */
  async function text(name: string, input = {}): Promise<string> {
    const result = await call(name, input);
    if (result.isError) throw new Error(`${name} failed: ${result.text}`);
    return result.text;
  }
  return { client, call, text };
}
