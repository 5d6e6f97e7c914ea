import { X } from "lucide-react";
import { type ComponentType, type KeyboardEvent, useEffect, useRef } from "react";
import type { PaneName, PaneProps } from "@/components/data/shell";
import { IconButton } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { ErrorBoundary } from "@/components/ui/error-boundary";
import { onDemand } from "@/components/ui/on-demand";
import { Loading } from "@/components/ui/spinner";
import { Tabs } from "@/components/ui/tabs";

/** In the order of their tabs. */
const PANES: { value: PaneName; label: string; Component: ComponentType<PaneProps> }[] = [
  {
    value: "changes",
    label: "Changes",
    Component: onDemand(async () => (await import("@/components/review/changes-pane")).ChangesPane, <Loading />),
  },
  {
    value: "context",
    label: "Context",
    Component: onDemand(async () => (await import("@/components/context/context-pane")).ContextPane, <Loading />),
  },
  {
    value: "jobs",
    label: "Jobs",
    Component: onDemand(async () => (await import("@/components/jobs/jobs-pane")).JobsPane, <Loading />),
  },
];

interface PaneHostProps extends PaneProps {
  name?: PaneName;
  /** It lies over the chat, so it takes the focus and Escape, as a dialog would. */
  covers: boolean;
  onChange(name: PaneName): void;
  onClose(): void;
}

/** A column beside the chat, or tabs over it where there is no room. */
export function PaneHost({ sessionId, args, name, covers, onChange, onClose }: PaneHostProps) {
  const aside = useRef<HTMLElement>(null);
  useEffect(() => {
    if (covers && !aside.current?.contains(document.activeElement)) aside.current?.focus();
  }, [covers]);
  function onKeyDown(event: KeyboardEvent): void {
    if (!covers || event.key !== "Escape" || event.defaultPrevented) return;
    event.preventDefault();
    onClose();
  }
  const pane = PANES.find(({ value }) => value === name) ?? PANES[0];
  if (!pane) return null;
  return (
    <aside
      ref={aside}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      aria-label="Details"
      className="flex outline-none bg-canvas max-lg:fixed max-lg:inset-0 max-lg:z-30 lg:w-[clamp(22rem,31vw,44rem)] lg:shrink-0 lg:border-l"
    >
      <Tabs
        label="Details"
        value={pane.value}
        onChange={onChange}
        options={PANES}
        className="min-w-0 flex-1"
        actions={<IconButton icon={X} label="Close details" shortcut="Mod ." onClick={onClose} />}
      >
        <ErrorBoundary
          key={sessionId}
          fallback={(message) => (
            <Callout tone="danger" className="m-3">
              {message}
            </Callout>
          )}
        >
          <pane.Component sessionId={sessionId} args={args} />
        </ErrorBoundary>
      </Tabs>
    </aside>
  );
}
