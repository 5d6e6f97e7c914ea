import { XalError } from "../../lib/errors";

export const noSuchSession = (id: string): XalError =>
  new XalError(`There is no session ${id}. \`xal sessions\` lists them.`, 404);

export const sessionIsWorking = (): XalError =>
  new XalError("The session is working. Wait for it, or interrupt it first.", 409);
