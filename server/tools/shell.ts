import { StringDecoder } from "node:string_decoder";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { codeOf, XalError } from "../../lib/errors";
import { statsOf } from "../files";
import type { PluginHost } from "../plugins/types";
import { createPipes, type Pipe } from "./shell-pipes";

/** An editor that succeeds at once keeps a prepared message, as `git rebase --continue` needs, and adds none. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "true",
  VISUAL: "true",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GH_PROMPT_DISABLED: "1",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
};

/** The command comes on standard input: an argument has a size limit, and shows in other users' process lists. */
const LAUNCHER =
  'exec >"$1" 2>&1; shift; IFS= read -rd "" XAL_COMMAND || exit; exec </dev/null; SECONDS=0; eval "$XAL_COMMAND"';
const WRITER_CHECK_MS = 100;

export interface ShellEnd {
  exitCode: number | null;
  signal?: string;
  /** A process that the command started still has its output open. */
  leftRunning: boolean;
}

export interface Shell {
  /** Also the id of its process group. */
  pid?: number;
  ended: Promise<ShellEnd>;
  stop(): Promise<void>;
}

export interface ShellCommand {
  command: string;
  /** End when the last process that writes output has, not when the shell exits. */
  waitForAll: boolean;
  /** Gets both output streams in order, redacted and without colours. */
  write(text: string): void;
}

/** A bash that has started and waits for its one command. */
export interface WaitingShell {
  /** False once it has died, or its directory has been replaced. */
  isFit(): boolean;
  run(command: ShellCommand): Shell;
  dismiss(): void;
}

export async function openShell(host: PluginHost, cwd: string): Promise<WaitingShell> {
  const lease = host.pool.lease("shell-pipes", () => createPipes(host.home, host.children));
  let receive = (_chunk: Buffer): void => {};
  let pipe: Pipe | undefined;
  function release(): void {
    pipe?.release();
    lease.release();
  }
  try {
    const output = await lease.value.open((chunk) => receive(chunk));
    pipe = output;
    const directory = statsOf(cwd)?.ino;
    const env = { ...host.launch.env, ...UNATTENDED, PWD: cwd };
    // Bash takes a socket on standard input for a remote login, and would read ~/.bashrc.
    const args = ["--norc", "-c", LAUNCHER, "bash", output.path];
    const child = host.children.spawn({ command: "bash", args, cwd, env });
    const { pid, stdin, stdout } = child.process;
    if (!pid) {
      const { error } = await child.exited;
      throw codeOf(error) === "ENOENT" ? new XalError("bash is not on the PATH. Install it.") : error;
    }
    stdout.resume();

    function run({ command, waitForAll, write }: ShellCommand): Shell {
      stdin.end(`${command}\0`);
      const decoder = new StringDecoder();
      const redacting = host.redactor.stream();
      receive = (chunk) => {
        const text = decoder.write(chunk);
        write(redacting.push(text.includes("\x1b") ? stripVTControlCharacters(text) : text));
      };
      let stopped = false;
      async function end(): Promise<ShellEnd> {
        const { code, signal } = await child.exited;
        while (waitForAll && !stopped && !output.drain()) await delay(WRITER_CHECK_MS);
        if (stopped) await child.stop();
        const leftRunning = !output.drain();
        write(redacting.push(decoder.end()) + redacting.end());
        return { exitCode: code, signal: signal ?? undefined, leftRunning };
      }
      return {
        pid,
        ended: end().finally(release),
        stop() {
          stopped = true;
          return child.stop();
        },
      };
    }

    return {
      run,
      isFit: () => child.process.exitCode === null && !child.process.signalCode && statsOf(cwd)?.ino === directory,
      dismiss() {
        stdin.end();
        void child.exited.then(release);
      },
    };
  } catch (error) {
    release();
    throw error;
  }
}

export function describeEnd({ exitCode, signal }: ShellEnd): string {
  return signal ? `Killed by ${signal}` : `Exit code ${exitCode}`;
}
