import type { PlaywrightScenario } from '../scenario.ts';

export const inputScenarios: PlaywrightScenario[] = [
  {
    name: 'a form is filled in and submitted',
    async run({ page, site }) {
      const form = `<form action=/sent><input name=who><input name=ok type=checkbox>
        <select name=size><option>S<option>L</select><button>Send</button></form>`;
      await page.goto(site.page('/form', form));
      await page.fill('[name=who]', 'Ada L');
      await page.check('[name=ok]');
      await page.selectOption('select', 'L');
      await page.click('button');
      await page.waitForURL(/sent/);
      return new URL(page.url()).search;
    },
    expected: '?who=Ada+L&ok=on&size=L',
  },
  {
    name: 'keys arrive in order, with their modifiers',
    async run({ page }) {
      await page.setContent('<input>');
      await page.focus('input');
      await page.keyboard.type('hello worlt');
      await page.keyboard.press('Backspace');
      await page.keyboard.press('Shift+KeyD');
      await page.keyboard.insertText('é');
      return page.inputValue('input');
    },
    expected: 'hello worlDé',
  },
  {
    name: 'mouse events arrive once each, and are trusted',
    async run({ page }) {
      await page.setContent(`<script>
        seen = [];
        for (const type of ['mousedown', 'mouseup', 'dblclick'])
          addEventListener(type, (event) => event.isTrusted && seen.push(type + event.x));
      </script>`);
      await page.mouse.move(10, 10);
      await page.mouse.down();
      await page.mouse.move(60, 10, { steps: 3 });
      await page.mouse.up();
      await page.mouse.dblclick(30, 30);
      return page.evaluate('seen.join(" ")');
    },
    expected: 'mousedown10 mouseup60 mousedown30 mouseup30 mousedown30 mouseup30 dblclick30',
  },
  {
    name: 'drag and drop carries its data',
    async run({ page }) {
      await page.setContent(`<p draggable=true ondragstart="event.dataTransfer.setData('text', 'cargo')">from</p>
        <div ondragover="return false" ondrop="this.textContent = event.dataTransfer.getData('text'); return false">to</div>`);
      await page.dragAndDrop('p', 'div');
      return page.textContent('div');
    },
    expected: 'cargo',
  },
  {
    name: 'dialogs opened by a click are answered by the handler',
    async run({ page }) {
      const asked = [];
      page.on('dialog', (dialog) => {
        asked.push(`${dialog.type()} ${dialog.message()}`);
        return dialog.type() === 'confirm' ? dialog.dismiss() : dialog.accept('Ada');
      });
      await page.setContent(
        `<button onclick="alert('a'); this.textContent = [confirm('b'), prompt('c')]">Ask</button>`,
      );
      await page.click('button');
      return [await page.textContent('button'), asked];
    },
    expected: ['false,Ada', ['alert a', 'confirm b', 'prompt c']],
  },
  {
    name: 'a dialog with no handler is dismissed',
    run: ({ page }) => page.evaluate('confirm("Sure?")'),
    expected: false,
  },
  {
    name: 'a page asks before it unloads',
    async run({ page, site }) {
      await page.goto(site.page('/draft', '<script>onbeforeunload = (event) => event.preventDefault()</script>'));
      await page.mouse.click(5, 5); // Chromium asks only once the page has been used.
      const [dialog] = await Promise.all([page.waitForEvent('dialog'), page.close({ runBeforeUnload: true })]);
      await Promise.all([page.waitForEvent('close'), dialog.accept()]);
      return dialog.type();
    },
    expected: 'beforeunload',
  },
];
