/**
 * Playwright's aria tree shows what every field holds, also in the names of the elements around it. A snapshot is printed,
 * stored with its run, and read by a model. This takes one in Playwright's own world, which the page does not see.
 */
export const WITH_PASSWORDS_MASKED = `(takeSnapshot) => {
  const { prototype } = HTMLInputElement;
  const value = Object.getOwnPropertyDescriptor(prototype, 'value');
  Object.defineProperty(prototype, 'value', {
    get() {
      const text = value.get.call(this);
      return text && this.type === 'password' ? '••••' : text;
    },
  });
  try {
    return takeSnapshot();
  } finally {
    Object.defineProperty(prototype, 'value', value);
  }
}`;
