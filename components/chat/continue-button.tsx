import { Play } from "lucide-react";
import { use } from "react";
import { focusComposer } from "@/components/composer/focus";
import { useSend } from "@/components/data/send";
import { useSessionView } from "@/components/data/session";
import { WorkspaceContext } from "@/components/data/workspace";
import { Button } from "@/components/ui/button";
import { useAction } from "@/components/ui/use-action";
import { useTranscriptScope } from "./transcript-context";

/** Takes up the turn that was cut short at `seq`, for as long as no other has begun. */
export function ContinueButton({ seq }: { seq: number }) {
  const workspace = use(WorkspaceContext);
  const { sessionId } = useTranscriptScope();
  const latest = useSessionView(
    sessionId,
    ({ events }) => events.findLast((event) => event.seq === seq || event.type === "turn_started")?.seq === seq,
  );
  const send = useSend(sessionId);
  const resume = useAction(async () => {
    await send("Continue");
    focusComposer();
  });
  if (!latest || !workspace) return null;
  return (
    <Button size="sm" icon={Play} busy={resume.busy} onClick={() => resume.run()}>
      Continue
    </Button>
  );
}
