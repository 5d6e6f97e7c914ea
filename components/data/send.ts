import { use } from "react";
import { useAttempt } from "@/components/ui/toast";
import { useApi } from "./server";
import { useShell } from "./shell";
import { WorkspaceContext } from "./workspace";

/** For a button that sends what the user could have typed. A failure becomes a toast. */
export function useSend(id: string): (text: string) => Promise<void> {
  const api = useApi();
  const attempt = useAttempt();
  const { handleResult } = useShell();
  const workspaceId = use(WorkspaceContext)?.id;
  return (text) =>
    attempt(api.call("POST /sessions/:id/messages", { param: { id }, json: { text, workspaceId } }).then(handleResult));
}
