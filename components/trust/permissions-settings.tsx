import { Trash2 } from "lucide-react";
import { useState } from "react";
import { useApi, useQuery } from "@/components/data/server";
import { useWorkspace } from "@/components/data/workspace";
import { StatusDot, type Tone } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { capitalised } from "@/components/ui/format";
import { Section } from "@/components/ui/section";
import { useAction } from "@/components/ui/use-action";
import { revealHidden } from "@/lib/protocol/trust";
import type { TrustState } from "@/lib/protocol/workspace";
import { TrustDialog } from "./trust-dialog";

const STATES: Record<TrustState, { tone: Tone; label: string }> = {
  trusted: { tone: "ok", label: "Trusted" },
  untrusted: { tone: "neutral", label: "Not trusted" },
  undecided: { tone: "neutral", label: "Not trusted yet" },
  changed: { tone: "warn", label: "Changed since trusted" },
};

export function PermissionsSettings() {
  const { cwd, root, trust, modes } = useWorkspace();
  const [reviewing, setReviewing] = useState(false);
  return (
    <>
      <Section title="Trust" description="Only a trusted project's configuration, commands and skills are loaded.">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1 rounded-md border px-3 py-2">
          <span className="wrap-anywhere min-w-40 flex-1 font-mono text-xs">{root}</span>
          <StatusDot tone={STATES[trust].tone}>{STATES[trust].label}</StatusDot>
          <Button size="sm" onClick={() => setReviewing(true)}>
            Review
          </Button>
        </div>
      </Section>
      <SavedRules cwd={cwd} />
      <Section
        title="Modes"
        description="Rules catch mistakes. They are not a sandbox: a program that runs can do whatever you can."
      >
        <dl className="divide-y rounded-md border">
          {modes.map(({ name, description }) => (
            <div key={name} className="wrap-anywhere flex gap-3 px-3 py-2.5">
              <dt className="w-20 shrink-0 font-medium">{capitalised(name)}</dt>
              <dd className="text-muted">{description}</dd>
            </div>
          ))}
        </dl>
      </Section>
      {reviewing && <TrustDialog cwd={cwd} onClose={() => setReviewing(false)} />}
    </>
  );
}

function SavedRules({ cwd }: { cwd: string }) {
  const api = useApi();
  const rules = useQuery(["saved-rules", cwd], (api) => api.call("GET /saved-rules", { query: { cwd } }), ["sessions"]);
  const remove = useAction((rule: string) => rules.mutate(api.call("DELETE /saved-rules", { query: { cwd, rule } })));
  const error = remove.error ?? rules.error?.message;
  return (
    <Section title="Always allowed" description="What runs in this project without asking you again.">
      {error && (
        <Callout tone="danger" className="mb-2">
          {error}
        </Callout>
      )}
      <ul className="divide-y rounded-md border">
        {rules.data?.map((rule) => (
          <li key={rule} className="flex items-center gap-3 py-1.5 pr-1.5 pl-3">
            <code className="wrap-anywhere min-w-0 flex-1 font-mono text-xs">{revealHidden(rule)}</code>
            <IconButton icon={Trash2} label={`Remove ${rule}`} onClick={() => remove.run(rule)} />
          </li>
        ))}
        {!rules.data?.length && (
          <li className="px-3 py-2.5 text-faint">Nothing yet. Choosing “Always allow” saves a rule here.</li>
        )}
      </ul>
    </Section>
  );
}
