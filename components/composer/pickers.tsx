import { Brain, ListChecks, type LucideIcon, Shield, SlidersHorizontal, Zap } from "lucide-react";
import { createElement, memo } from "react";
import { ModelPicker } from "@/components/connections/model-picker";
import { useApi } from "@/components/data/server";
import { Button } from "@/components/ui/button";
import { capitalised } from "@/components/ui/format";
import { Picker } from "@/components/ui/picker";
import { useAttempt } from "@/components/ui/toast";
import type { SessionSettings } from "@/lib/protocol/requests";
import { type SessionState, THINKING_LEVELS, type Thinking } from "@/lib/protocol/session";
import type { WorkspaceInfo } from "@/lib/protocol/workspace";

const THINKING: Record<Thinking | "default", { label: string; description: string }> = {
  default: { label: "Default", description: "As much as the provider chooses" },
  off: { label: "Off", description: "Answers at once, where the model can" },
  low: { label: "Low", description: "For small, clear tasks" },
  medium: { label: "Medium", description: "For everyday work" },
  high: { label: "High", description: "For hard bugs and designs" },
  max: { label: "Max", description: "The slowest and most thorough" },
};

const MODE_ICONS: Record<string, LucideIcon> = { normal: Shield, plan: ListChecks, yolo: Zap };
const modeIcon = (mode: string): LucideIcon => MODE_ICONS[mode] ?? SlidersHorizontal;
const MODE_INKS: Record<string, string> = { plan: "text-accent!", yolo: "text-warn!" };

export type PickerName = "mode" | "model" | "thinking";

interface PickersProps {
  session: SessionState;
  workspace: WorkspaceInfo;
  open: PickerName | undefined;
  onOpen(name: PickerName | undefined): void;
  onDone(): void;
}

export const Pickers = memo(function Pickers({ session, workspace, open, onOpen, onDone }: PickersProps) {
  const api = useApi();
  const attempt = useAttempt();
  const { mode, model, thinking = "default" } = session;

  function configure(settings: SessionSettings): void {
    const json = { ...settings, workspaceId: workspace.id };
    void attempt(api.call("PATCH /sessions/:id", { param: { id: session.id }, json }));
  }

  const popover = (name: PickerName) => ({
    open: open === name,
    onOpenChange: (next: boolean) => onOpen(next ? name : undefined),
    onCloseAutoFocus(event: Event) {
      event.preventDefault();
      if (document.activeElement === document.body) onDone();
    },
  });

  return (
    <>
      <Picker
        label="Mode"
        side="top"
        value={mode}
        options={workspace.modes.map(({ name, description }) => ({
          value: name,
          label: capitalised(name),
          description,
          icon: createElement(modeIcon(name), { className: "text-muted" }),
        }))}
        onSelect={(value) => configure({ mode: value })}
        {...popover("mode")}
        trigger={
          <Button
            variant="ghost"
            size="sm"
            icon={modeIcon(mode)}
            aria-label={`Mode: ${capitalised(mode)}`}
            className={MODE_INKS[mode]}
          >
            <span className="max-w-24 truncate">{capitalised(mode)}</span>
          </Button>
        }
      />
      <ModelPicker workspaceId={workspace.id} value={model} onSelect={configure} {...popover("model")} />
      <Picker
        label="Thinking"
        side="top"
        value={thinking}
        options={Object.entries(THINKING).map(([value, choice]) => ({ value, ...choice }))}
        onSelect={(value) => configure({ thinking: THINKING_LEVELS.find((level) => level === value) ?? null })}
        {...popover("thinking")}
        trigger={
          <Button variant="ghost" size="sm" icon={Brain} aria-label={`Thinking: ${THINKING[thinking].label}`}>
            {thinking === "default" ? <span className="max-sm:hidden">Thinking</span> : THINKING[thinking].label}
          </Button>
        }
      />
    </>
  );
});
