/** Runs the tasks that share a key one after another, in the order in which they came. */
export class KeyedMutex {
  readonly #last = new Map<string, Promise<unknown>>();

  run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const running = (this.#last.get(key) ?? Promise.resolve()).then(task, task);
    this.#last.set(key, running);
    return running.finally(() => this.#last.get(key) === running && this.#last.delete(key));
  }
}
