import { useId } from "react";
import { useApi, useQuery } from "@/components/data/server";
import { useWorkspace } from "@/components/data/workspace";
import { Callout } from "@/components/ui/callout";
import { Section } from "@/components/ui/section";
import { Switch } from "@/components/ui/switch";
import { useAction } from "@/components/ui/use-action";
import { compactionApi } from "./use-context";

export function ContextSettings() {
  const api = useApi();
  const control = useId();
  const { id } = useWorkspace();
  const topics = ["workspaces", "connections"];
  const { data, error, mutate } = useQuery(["pruning", id], (api) => compactionApi(api, id)("GET /pruning"), topics);
  const save = useAction(async (enabled: boolean) =>
    mutate(await compactionApi(api, id)("PUT /pruning", { json: { enabled } })),
  );
  const problem = save.error ?? error?.message;
  return (
    <Section
      title="Compaction"
      description={
        <>
          A conversation that fills 80% of the model's window is replaced by your newest requests and a summary.{" "}
          <code className="whitespace-nowrap font-mono text-xs">/compaction-limit</code> sets a lower limit for a model.
        </>
      }
    >
      <div className="flex items-start justify-between gap-6 rounded-md border px-3 py-2.5">
        <div>
          <label htmlFor={control} className="font-medium">
            Prune with Jev
          </label>
          <div id={`${control}-hint`} className="space-y-1.5 text-faint text-xs">
            <p>
              Drops the tool results that TypeSafe's Jev model finds no longer needed, and keeps the rest word for word.
              If that fails or frees too little, Xal says so and summarises.
            </p>
            <p>
              Each compaction then sends excerpts to TypeSafe{data?.address && ` (${data.address})`}: your requests, the
              model's latest messages, and its tool calls with their results, which can hold your code. Known secrets
              are redacted.
            </p>
            {data && !data.address && <p className="text-muted">Connect TypeSafe first, under Connections.</p>}
          </div>
        </div>
        <Switch
          id={control}
          aria-describedby={`${control}-hint`}
          checked={data?.enabled ?? false}
          disabled={!data?.address && !data?.enabled}
          onCheckedChange={save.run}
        />
      </div>
      {problem && (
        <Callout tone="danger" className="mt-2">
          {problem}
        </Callout>
      )}
    </Section>
  );
}
