/** Builds and prepares a statement when it is first used, so that the server's start pays for none. */
export function prepared<Statement>(build: () => { prepare(): Statement }): () => Statement {
  let statement: Statement | undefined;
  return () => {
    statement ??= build().prepare();
    return statement;
  };
}
