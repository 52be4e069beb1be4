import { repoPath } from '../support/repo.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { connectMcp } from './mcp-client.ts';

/** chrome-devtools-mcp, which reports to nobody, with its blank tab sent to `url`. `tabhold` only lends it a folder. */
export async function connectDevtoolsMcp(tabhold: Tabhold, cdpUrl: string, url: string) {
  const server = repoPath('e2e/node_modules/chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js');
  const flags = ['--wsEndpoint', cdpUrl, '--no-usage-statistics', '--no-performance-crux'];
  const offline = { HOME: tabhold.folder, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };
  const mcp = await connectMcp(tabhold, [process.execPath, server, ...flags], offline);
  const pageId = Number(/^(\d+): .*about:blank/m.exec(await mcp.text('list_pages'))![1]);
  const text = (tool: string, input = {}) => mcp.text(tool, { pageId, ...input });
  await text('navigate_page', { url });
  const snapshot = await text('take_snapshot');
  const click = (name: string) => text('click', { uid: new RegExp(`uid=(\\S+) button "${name}"`).exec(snapshot)![1] });
  return { text, click };
}
