/** Held by work that needs a session to stand still, such as an undo or a deletion. */
export function createLock() {
  let running: Promise<unknown> | undefined;
  return {
    isHeld: (): boolean => running !== undefined,

    async released(): Promise<void> {
      while (running) await Promise.allSettled([running]);
    },

    /** `afterwards` runs before anything that waits for the release. */
    async hold<Result>(work: () => Promise<Result>, afterwards: () => void): Promise<Result> {
      const result = Promise.resolve().then(work);
      running = result;
      try {
        return await result;
      } finally {
        running = undefined;
        afterwards();
      }
    },
  };
}
