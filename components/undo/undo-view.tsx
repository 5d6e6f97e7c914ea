import { useState } from "react";
import { useApi, useQuery } from "@/components/data/server";
import { useShell, type ViewProps } from "@/components/data/shell";
import { useWorkspace } from "@/components/data/workspace";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Loading } from "@/components/ui/spinner";
import { useAction } from "@/components/ui/use-action";
import { plural } from "@/lib/plural";
import type { PlannedFile } from "@/lib/protocol/undo";
import type { UndoRoutes } from "@/lib/routes";
import { FileGroups } from "./file-groups";

const LEAVING = "will leave the conversation. Redo brings everything back.";
const WORDS = {
  undo: { title: "Undo", verb: "Undo", effect: LEAVING },
  rewind: { title: "Rewind to here", verb: "Rewind", effect: LEAVING },
  redo: { title: "Redo", verb: "Redo", effect: "will return to the conversation." },
  fork: {
    title: "Fork from here",
    verb: "Fork",
    effect: "will be left out of the copy. Both sessions share the same files.",
  },
};

function TravelDialog({ kind, args, onClose }: ViewProps & { kind: keyof typeof WORDS }) {
  const { sessionId = "", handleResult } = useShell();
  const call = useApi().plugin<UndoRoutes>(useWorkspace().id, "undo");
  const [opened] = useState(Date.now);
  const param = { id: sessionId };
  const query = {
    direction: kind === "redo" ? ("redo" as const) : ("undo" as const),
    seq: args[0] ? Number(args[0]) : undefined,
  };
  const {
    data: plan,
    error,
    mutate,
  } = useQuery(["undo", opened], () => call("GET /sessions/:id/plan", { param, query }), [], {
    revalidateOnFocus: true,
  });
  const [picked, setPicked] = useState<Record<string, boolean>>({});
  const files = plan?.files ?? [];
  const isIncluded = ({ path, conflict, lost }: PlannedFile): boolean => !lost && (picked[path] ?? !conflict);
  const conflicts = files.filter(({ conflict }) => conflict);
  const overwriting = conflicts.filter(isIncluded).length;
  const included = files.filter(isIncluded).length;
  const restorable = files.filter(({ lost }) => !lost).length;
  const leftAlone = conflicts.length - overwriting;
  const pick = (some: PlannedFile[], include: boolean) =>
    setPicked({ ...picked, ...Object.fromEntries(some.map(({ path }) => [path, include])) });

  const confirm = useAction(async () => {
    const keep = files.filter((file) => !isIncluded(file)).map(({ path }) => path);
    // A conflict that arose after this preview must be shown, unless the user has already chosen to overwrite.
    const policy = overwriting > 0 ? "overwrite" : plan?.gaps.length ? "keep" : "refuse";
    const json = { ...query, seq: plan?.seq, keep, conflicts: policy } as const;
    const moved =
      kind === "fork"
        ? call("POST /sessions/:id/fork", { param, json })
        : call("POST /sessions/:id/move", { param, json });
    const result = await moved.catch((failure: unknown) => {
      void mutate();
      throw failure;
    });
    onClose();
    handleResult(result);
  });

  const { title, verb, effect } = WORDS[kind];
  return (
    <Dialog
      title={title}
      size={files.length > 0 ? "lg" : "md"}
      description={plan && `${plural(plan.messages, "message")} ${effect}`}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          {plan && (
            <Button
              autoFocus
              variant={overwriting > 0 ? "danger" : "primary"}
              busy={confirm.busy}
              onClick={() => confirm.run()}
            >
              {verb}
              {files.length > 0 && (included > 0 ? ` with ${plural(included, "file")}` : " without files")}
            </Button>
          )}
        </>
      }
    >
      <div className="space-y-3">
        {!plan && !error && <Loading />}
        {plan?.prompt && (
          <blockquote className="wrap-anywhere line-clamp-3 whitespace-pre-wrap border-line-strong border-l-2 pl-3">
            {plan.prompt}
          </blockquote>
        )}
        {conflicts.length > 0 && (
          <Callout
            tone="warn"
            title={
              leftAlone > 0
                ? `${plural(leftAlone, "file")} will be left alone, unless you tick ${leftAlone === 1 ? "it" : "them"}`
                : `${plural(overwriting, "file")} in doubt will be replaced`
            }
          >
            Xal saves a rescue copy before it replaces such a file.
          </Callout>
        )}
        {plan?.gaps.map((gap) => (
          <Callout key={gap} tone="warn">
            {gap}
          </Callout>
        ))}
        {files.length > 1 && (
          <div className="flex flex-wrap gap-2">
            <Button size="sm" disabled={included === restorable} onClick={() => pick(files, true)}>
              Include all {plural(restorable, "file")}
            </Button>
            <Button size="sm" disabled={included === 0} onClick={() => pick(files, false)}>
              Leave all as they are
            </Button>
          </div>
        )}
        <FileGroups
          files={files}
          isIncluded={isIncluded}
          onInclude={pick}
          loadPatch={async (path) => (await call("GET /sessions/:id/diff", { param, query: { ...query, path } })).patch}
        />
        {plan && files.length === 0 && <p className="text-muted">No file will change.</p>}
        {(error || confirm.error) && <Callout tone="danger">{confirm.error ?? error?.message}</Callout>}
      </div>
    </Dialog>
  );
}

export const UndoView = (props: ViewProps) => <TravelDialog {...props} kind={props.args[0] ? "rewind" : "undo"} />;
export const RedoView = (props: ViewProps) => <TravelDialog {...props} kind="redo" />;
export const ForkView = (props: ViewProps) => <TravelDialog {...props} kind="fork" />;
