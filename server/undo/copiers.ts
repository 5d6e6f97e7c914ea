import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { type Copied, type CopyJob, copyIntoSpool, type Frame } from "./spool-frames";

/** A thread takes about as long to start as this many files take to copy. */
const FILES_PER_THREAD = 2000;
const MOST_THREADS = 3;

export type Copiers = ReturnType<typeof createCopiers>;

/** Shares one copy between this thread and as many others as it is worth. */
export function createCopiers() {
  const most = Math.min(MOST_THREADS, availableParallelism() - 1);
  const workers: Worker[] = [];
  let failure: unknown;
  let wake = (): void => {};

  async function close(): Promise<void> {
    await Promise.all(workers.splice(0).map((worker) => worker.terminate()));
  }

  return {
    /** Called as files are found, so that the threads are up by the end of the walk. */
    expect(count: number): void {
      if (workers.length >= most || count < (workers.length + 1) * FILES_PER_THREAD) return;
      const worker = new Worker(`${__dirname}/spool.worker.js`);
      workers.push(worker);
      worker.on("error", (error) => {
        failure = error;
        wake();
      });
    },

    /** Nothing writes to the spool once this has settled. */
    async copy(job: CopyJob, count: number, take: (frame: Frame) => void, signal?: AbortSignal): Promise<void> {
      let left = count;
      function receive(copied: Copied): void {
        take(copied);
        left -= copied.tried;
        wake();
      }
      for (const worker of workers) worker.on("message", receive).postMessage(job);
      const own = copyIntoSpool(job);
      try {
        while (left > 0) {
          signal?.throwIfAborted();
          const { done, value } = own.next();
          if (!done) receive(value);
          // One that failed to start claimed nothing, and is not missed.
          else if (failure) throw failure;
          await (done ? new Promise<void>((resolve) => (wake = resolve)) : nextTurn());
        }
      } finally {
        if (left > 0) await close();
      }
    },

    close,
  };
}
