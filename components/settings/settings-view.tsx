import { type ComponentType, useState } from "react";
import { ConnectionsSettings } from "@/components/connections/connections-settings";
import { ContextSettings } from "@/components/context/context-settings";
import type { ViewProps } from "@/components/data/shell";
import { LibrarySettings } from "@/components/library/library-settings";
import { PermissionsSettings } from "@/components/trust/permissions-settings";
import { Dialog } from "@/components/ui/dialog";
import { Tabs } from "@/components/ui/tabs";
import { GeneralSettings } from "./general-settings";

const SECTIONS: { value: string; label: string; Component: ComponentType }[] = [
  { value: "general", label: "General", Component: GeneralSettings },
  { value: "connections", label: "Connections", Component: ConnectionsSettings },
  { value: "permissions", label: "Permissions", Component: PermissionsSettings },
  { value: "context", label: "Context", Component: ContextSettings },
  { value: "library", label: "Library", Component: LibrarySettings },
];

/** The first argument names the section to start at. */
export function SettingsView({ args: [first], onClose }: ViewProps) {
  const [chosen, setChosen] = useState(first);
  const section = SECTIONS.find(({ value }) => value === chosen) ?? SECTIONS[0];
  if (!section) return null;
  return (
    <Dialog flush size="lg" title="Settings" onClose={onClose}>
      <Tabs
        label="Settings"
        value={section.value}
        onChange={setChosen}
        options={SECTIONS}
        className="h-160 max-sm:h-dvh"
      >
        <div className="p-5">
          <section.Component />
        </div>
      </Tabs>
    </Dialog>
  );
}
