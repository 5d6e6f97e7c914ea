import type { ViewProps } from "@/components/data/shell";
import { useWorkspace } from "@/components/data/workspace";
import { useCommands } from "@/components/library/queries";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Kbd } from "@/components/ui/kbd";
import { Section } from "@/components/ui/section";
import { SHORTCUTS } from "./shortcuts";

const COMPOSER_KEYS = [
  { keys: "Enter", description: "Send, or queue during a turn" },
  { keys: "Shift Enter", description: "Start a new line" },
  { keys: "Esc", description: "Interrupt the turn" },
  { keys: "↑", description: "Recall an earlier message" },
  { keys: "/", description: "Run a command" },
  { keys: "$", description: "Use a skill" },
  { keys: "@", description: "Mention a file" },
  { keys: "!", description: "Run a shell command yourself" },
];

function Keys({ entries }: { entries: { keys: string; description: string }[] }) {
  return (
    <dl className="grid gap-x-10 gap-y-1.5 sm:grid-cols-2">
      {entries.map(({ keys, description }) => (
        <div key={keys} className="flex items-center justify-between gap-3 text-muted">
          <dt>{description}</dt>
          <dd className="flex text-fg">
            <Kbd>{keys}</Kbd>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function HelpView({ onClose }: ViewProps) {
  const { id } = useWorkspace();
  const { data: commands, error } = useCommands(id);
  return (
    <Dialog size="lg" title="Help" onClose={onClose}>
      <Section title="In the composer">
        <Keys entries={COMPOSER_KEYS} />
      </Section>
      <Section title="Anywhere">
        <Keys entries={Object.values(SHORTCUTS)} />
      </Section>
      <Section title="Commands">
        {error && <Callout tone="danger">{error.message}</Callout>}
        <dl className="flex flex-col gap-1.5">
          {commands
            ?.toSorted((a, b) => a.name.localeCompare(b.name))
            .map(({ name, argumentHint, description }) => (
              <div key={name} className="wrap-anywhere grid gap-x-10 sm:grid-cols-2">
                <dt className="font-mono text-xs leading-5">
                  /{name} <span className="text-faint">{argumentHint}</span>
                </dt>
                <dd className="text-muted">{description}</dd>
              </div>
            ))}
        </dl>
      </Section>
    </Dialog>
  );
}
