import { element, paragraph, show } from './elements.ts';
import type { PairingResult } from './page-messages.ts';

function render(tone: 'good' | 'bad' | 'quiet', heading: string, ...body: HTMLElement[]): void {
  show('main', element('h1', { className: `state ${tone}` }, heading), ...body);
}

async function pair(): Promise<void> {
  const fragment = location.hash;
  if (!fragment) {
    render('quiet', 'Pair this browser', paragraph('Run `tabhold extension pair` and open the link that it prints.'));
    return;
  }
  // So that reloading or restoring this tab does not try a spent link.
  history.replaceState(null, '', location.pathname);
  render('quiet', 'Pairing…');
  const result: PairingResult = await chrome.runtime.sendMessage(fragment);
  if (!result.paired) {
    render('bad', 'Pairing failed', paragraph(result.reason));
    return;
  }
  render(
    'good',
    'This browser is paired',
    paragraph(
      `The daemon at ${result.address} knows it as \`${result.pairingId}\`. You can close this tab and start a session:`,
    ),
    element('pre', {}, 'tabhold session new --backend extension'),
    paragraph(
      'A session opens its own tabs in the background, with your logins. To hand it one of yours, use the tabhold button in the toolbar.',
    ),
    paragraph(`To undo this, run \`tabhold extension unpair ${result.pairingId}\`.`),
  );
}

addEventListener('hashchange', () => void pair());
void pair();
