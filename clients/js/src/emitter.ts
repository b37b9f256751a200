/** Listeners by name, typed by a map from each name to what its listeners are given. */
export class Emitter<Events> {
  readonly #listeners: { [Name in keyof Events]?: Set<(value: Events[Name]) => void> } = {};
  #held?: { names?: readonly (keyof Events)[]; calls: (() => void)[] };

  /** Adds a listener, and returns a function that removes it. */
  on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void {
    const listeners = (this.#listeners[name] ??= new Set());
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  protected hasListener(name: keyof Events): boolean {
    return !!this.#listeners[name]?.size;
  }

  /** Keeps events of these names, or all, from the listeners, until the function that it returns is called. That may put others `first`. */
  protected holdBack(names?: readonly (keyof Events)[]): (first?: () => void) => void {
    const { calls } = (this.#held = { names, calls: [] as (() => void)[] });
    return (first) => {
      this.#held = undefined;
      first?.();
      for (const call of calls) call();
    };
  }

  protected emit<Name extends keyof Events>(name: Name, value: Events[Name]): void {
    if (this.#held && (this.#held.names?.includes(name) ?? true)) return void this.#held.calls.push(() => this.emit(name, value));
    for (const listener of [...(this.#listeners[name] ?? [])]) {
      try {
        listener(value);
      } catch (error) {
        // Still an uncaught error, but it cannot leave the room half updated.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
