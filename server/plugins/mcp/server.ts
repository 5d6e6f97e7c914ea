import { XalError } from "../../../lib/errors";
import { describeProblem } from "../../../lib/mcp-status";
import type { JsonObject } from "../../../lib/protocol/events";
import type { McpStatus } from "../../../lib/protocol/mcp";
import { untilAborted } from "../../abortable";
import type { Definition } from "./config";
import type { Surroundings } from "./connect";
import { explain, shorten } from "./explain";
import type { Caller, Link } from "./link";
import type { SignIn } from "./sign-in";
import { type Challenge, SessionExpired, SignInNeeded } from "./types";

const MAX_LOG_CHARACTERS = 8000;

interface Attempt {
  life: AbortController;
  /** Never rejects. */
  opened: Promise<void>;
  link?: Link;
  error?: string;
}

export type Server = ReturnType<typeof createServer>;

/** A server across its connections. Launches with the same settings share one. Making it starts and loads nothing. */
export function createServer(name: string, definition: Definition, surroundings: Surroundings, changed: () => void) {
  const { redactor, credentials } = surroundings;
  let current: Attempt | undefined;
  /** Resolves once earlier connections have gone. A server may hold a lock or port that its successor needs. */
  let ended: Promise<unknown> = Promise.resolve();
  let closed = false;
  let log = "";
  let challenge: Challenge | undefined;
  let signIn: SignIn | undefined;
  let signInError: string | undefined;

  const describe = (error: unknown) => shorten(redactor.text(explain(error)));

  function end(attempt: Attempt, reason: Error): void {
    if (attempt.life.signal.aborted) return;
    attempt.life.abort(reason);
    ended = Promise.all([ended, attempt.opened.then(() => attempt.link?.close()).catch(() => {})]).then(() => {});
  }

  function fail(attempt: Attempt, error: unknown): void {
    if (attempt.life.signal.aborted) return;
    if (error instanceof SignInNeeded) challenge = error.challenge;
    else signInError = undefined;
    attempt.error = describe(error);
    end(attempt, new Error(describeProblem({ name, status: status(), error: attempt.error, log })));
    changed();
  }

  function open(): Attempt {
    const life = new AbortController();
    if (closed) life.abort(new Error("Xal is closing it."));
    const owner = {
      log(text: string) {
        if (current === attempt) log = (log + text).slice(-MAX_LOG_CHARACTERS);
      },
      lost: (error: Error) => fail(attempt, error),
      changed,
    };
    const opened = Promise.all([import("./link"), ended])
      .then(async ([{ openLink }]) => {
        attempt.link = await openLink(name, definition, surroundings, life.signal, owner);
        signInError = undefined;
        changed();
      })
      .catch((error) => fail(attempt, error));
    const attempt: Attempt = { life, opened };
    current = attempt;
    log = "";
    challenge = undefined;
    changed();
    return attempt;
  }

  /** Connects, unless it is connected or connecting. */
  const ensure = () => (current && !current.error ? current : open());

  function disconnect(): Promise<unknown> {
    if (current) end(current, new Error("It was disconnected."));
    current = undefined;
    return ended;
  }

  function reconnect(): Promise<void> {
    void disconnect();
    signInError = undefined;
    return open().opened;
  }

  async function request(method: string, params: JsonObject, caller: Caller, retried = false): Promise<JsonObject> {
    const attempt = ensure();
    try {
      if (!attempt.link) await untilAborted(attempt.opened, caller.signal);
      if (!attempt.link) throw attempt.life.signal.reason;
      return await attempt.link.request(method, params, caller);
    } catch (error) {
      caller.signal.throwIfAborted();
      if (error instanceof SessionExpired && !retried) {
        // Other calls in flight must get their own refusal: only that proves that they are safe to send again.
        if (current === attempt) open();
        void attempt.link?.drained().then(() => end(attempt, error));
        return request(method, params, caller, true);
      }
      let problem = error === attempt.life.signal.reason ? explain(error) : describe(error);
      if (error instanceof SignInNeeded) {
        challenge = error.challenge;
        signInError = problem;
        problem = describeProblem({ name, status: "sign-in", error: problem, log });
        changed();
      }
      throw new XalError(`MCP server ${name}: ${problem}`, 502);
    }
  }

  async function beginSignIn(): Promise<{ url: string; finished: Promise<void> }> {
    if (definition.transport !== "http" || !credentials) {
      throw new XalError(
        `${name} takes no sign-in: that is for HTTP servers without an Authorization header or client credentials.`,
      );
    }
    if (!challenge) await ensure().opened;
    const flows = await import("./sign-in");
    const previous = signIn;
    signIn = undefined;
    previous?.cancel();
    await previous?.finished.catch(() => {});
    const flow = await flows
      .beginSignIn(definition, challenge ?? {}, credentials, surroundings.fetch)
      .catch((error) => {
        throw new XalError(`Cannot sign in to ${name}: ${describe(error)}`, 502);
      });
    signIn = flow;
    changed();
    const finished = flow.finished
      .then(reconnect, (error) => {
        if (signIn === flow) signInError = `The sign-in failed: ${describe(error)}`;
      })
      .finally(() => {
        if (signIn === flow) signIn = undefined;
        changed();
      });
    return { url: flow.url, finished };
  }

  const catalog = () => (current?.error ? undefined : current?.link?.catalog());

  function status(): McpStatus {
    if (challenge) return "sign-in";
    return current?.error ? "failed" : current?.link ? "connected" : "connecting";
  }

  return {
    start: () => void ensure(),
    /** Waits until the catalog is current. A server that was lost or signed out gets one more try; one that never came up does not. */
    async settled(): Promise<void> {
      if (!current?.error || current.link || challenge) ensure();
      for (let seen: Attempt | undefined; current && current !== seen; ) {
        seen = current;
        await seen.opened;
      }
      await current?.link?.listed();
    },
    /** Resolves once the list changes announced so far are in the catalog. */
    listed: () => current?.link?.listed(),
    catalog,
    state: () => ({
      status: status(),
      transport: current?.link?.transport ?? definition.transport,
      error: signInError ?? current?.error,
      log,
      signedIn: credentials?.read() !== undefined,
      signInUrl: signIn?.url,
    }),
    request,
    reconnect,
    disconnect,
    beginSignIn,
    signOut() {
      credentials?.forget();
      return reconnect();
    },
    close() {
      closed = true;
      signIn?.cancel();
      return disconnect();
    },
  };
}
