/** Counts in `calls` each use of a getter or method of the DOM by any script in the page's own world. */
export const TRAPS = `<script>
  calls = {};
  for (const owner of [Node.prototype, Element.prototype, HTMLElement.prototype, Document.prototype]) {
    for (const [name, { get, value, configurable }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      const real = get ?? value;
      if (typeof real !== 'function' || !configurable || name === 'constructor') continue;
      const trap = function (...args) { calls[name] = (calls[name] ?? 0) + 1; return real.apply(this, args) };
      Object.defineProperty(owner, name, get ? { get: trap } : { value: trap });
    }
  }
</script>`;
