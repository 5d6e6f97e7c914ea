// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes begin with one
const TERMINAL_ESCAPES = /\u001b\[[0-9;?]*[ -/]*[@-~]/g;

/** As a terminal would leave it: no escapes, and only the last state of a line that was redrawn. */
export function printable(text: string): string {
  const lines = text.replace(TERMINAL_ESCAPES, "").trimEnd().split("\n");
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}
