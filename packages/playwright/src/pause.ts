/** A time in which calls wait. */
export class Pause {
  /** Resolves at its end. Undefined while there is none. */
  over: Promise<void> | undefined;
  #end = (): void => {};

  set(on: boolean): void {
    if (on) {
      this.over ??= new Promise((resolve) => {
        this.#end = resolve;
      });
    } else {
      this.over = undefined;
      this.#end();
    }
  }
}
