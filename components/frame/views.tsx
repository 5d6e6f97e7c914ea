import type { ComponentType } from "react";
import type { ViewProps } from "@/components/data/shell";
import { onDemand } from "@/components/ui/on-demand";

interface View {
  Component: ComponentType<ViewProps>;
  /** What must be open for it to make sense. */
  needs?: "workspace" | "session";
}

function view(load: () => Promise<ComponentType<ViewProps>>, needs?: View["needs"]): View {
  return { Component: onDemand(load), needs };
}

/** The dialogs that `openView` and slash commands can open. Each is fetched when it is first wanted. */
export const VIEWS: Record<string, View> = {
  resume: view(async () => (await import("./search-view")).SearchView),
  folder: view(async () => (await import("./folder-view")).FolderView),
  rename: view(async () => (await import("./session-views")).RenameView),
  delete: view(async () => (await import("./session-views")).DeleteView),
  export: view(async () => (await import("./session-views")).ExportView),
  file: view(async () => (await import("./file-view")).FileView, "workspace"),
  help: view(async () => (await import("./help-view")).HelpView, "workspace"),
  warnings: view(async () => (await import("./warnings-view")).WarningsView, "workspace"),
  config: view(async () => (await import("@/components/settings/settings-view")).SettingsView, "workspace"),
  usage: view(async () => (await import("@/components/usage/usage-view")).UsageView),
  undo: view(async () => (await import("@/components/undo/undo-view")).UndoView, "session"),
  redo: view(async () => (await import("@/components/undo/undo-view")).RedoView, "session"),
  fork: view(async () => (await import("@/components/undo/undo-view")).ForkView, "session"),
  rewind: view(async () => (await import("@/components/undo/rewind-view")).RewindView, "session"),
  changes: view(async () => (await import("@/components/review/changes-pane")).ChangesView, "session"),
  connect: view(async () => (await import("./connect")).ConnectView, "workspace"),
  trust: view(async () => (await import("./trust-view")).TrustView),

  lsp: view(async () => (await import("@/components/lsp/lsp-view")).LspView, "workspace"),
  mcp: view(async () => (await import("@/components/mcp/mcp-view")).McpView, "workspace"),
  "mcp-approval": view(async () => (await import("@/components/mcp/mcp-approval-view")).McpApprovalView, "workspace"),
};
