import { useMemo, useState } from "react";
import { followTranscript } from "@/components/chat/use-follow";
import { addToDraft } from "@/components/composer/draft-store";
import { focusComposer } from "@/components/composer/focus";
import { type PaneName, type Shell, ShellContext } from "@/components/data/shell";
import { usePreference } from "@/components/data/storage";
import { FolderContext, WorkspaceContext } from "@/components/data/workspace";
import { baseName } from "@/components/ui/format";
import { useToast } from "@/components/ui/toast";
import { useMedia } from "@/components/ui/use-media";
import { goTo, useAddress } from "./address";
import { Attention } from "./attention";
import { Drawer } from "./drawer";
import { Header } from "./header";
import { LostServer } from "./lost-server";
import { PaneHost } from "./panes";
import { useShortcuts } from "./shortcuts";
import { Sidebar } from "./sidebar";
import { Stage } from "./stage";
import { usePlace } from "./use-place";
import { type OpenView, ViewHost } from "./view-host";
import { VIEWS } from "./views";

const PHONE = "(width < 48rem)";
const PANE_COVERS_CHAT = "(width < 64rem)";

export function App() {
  const toast = useToast();
  const place = usePlace();
  const address = useAddress();
  const phone = useMedia(PHONE);
  const paneCovers = useMedia(PANE_COVERS_CHAT);
  const [sidebarHidden, setSidebarHidden] = usePreference("sidebar-hidden");
  // The drawer belongs to the address at which it was opened, so that going anywhere closes it.
  const [drawerAt, setDrawerAt] = useState<object>();
  const [pane, setPane] = useState<{ open: boolean; name?: PaneName; args?: string[] }>({ open: false });
  const [view, setView] = useState<OpenView>();

  const { workspaceId, workspace, session } = place;
  const sessionId = session?.id;
  // A task agent may work in a worktree of its own.
  const agentFolder = session?.parentId ? session.cwd : undefined;
  const hasWorkspace = workspace !== undefined;

  const shell = useMemo<Shell>(() => {
    function openView(name: string, args: string[] = []): void {
      setDrawerAt(undefined);
      if (name === "new") {
        goTo({ workspaceId });
        focusComposer();
      } else if (!Object.hasOwn(VIEWS, name)) toast(`This page has no view named “${name}”.`, "danger");
      else if (VIEWS[name]?.needs && !hasWorkspace) toast("That needs an open workspace.");
      else setView({ name, args });
    }
    function openSession(id: string, seq?: number): void {
      if (matchMedia(PANE_COVERS_CHAT).matches) setPane((shown) => ({ ...shown, open: false }));
      goTo({ sessionId: id, seq });
    }
    function openFile(path: string, line?: number): void {
      const located = agentFolder && !/^(\/|~\/)/.test(path) ? `${agentFolder}/${path}` : path;
      openView("file", line ? [located, String(line)] : [located]);
    }
    const offerDraft = (text: string, id = sessionId) => void (id && addToDraft(id, text));
    return {
      sessionId,
      openView,
      openSession,
      offerDraft,
      openFile,
      openPane: (name, args) => setPane({ open: true, name, args }),
      handleResult(result) {
        if (result.type === "started") followTranscript();
        if (result.type === "view") openView(result.view, result.args);
        if (result.type !== "message") return;
        if (result.text) toast(result.text);
        if (result.sessionId) openSession(result.sessionId);
        if (result.draft) offerDraft(result.draft, result.sessionId);
      },
    };
  }, [sessionId, workspaceId, hasWorkspace, agentFolder, toast]);

  const sidebarShown = phone ? drawerAt === address : !sidebarHidden;
  const toggleSidebar = () =>
    phone ? setDrawerAt(sidebarShown ? undefined : address) : setSidebarHidden(sidebarShown);
  const togglePane = () => setPane({ name: pane.name, open: !pane.open });
  useShortcuts({
    search: () => shell.openView("resume"),
    newChat: () => shell.openView("new"),
    settings: () => shell.openView("config"),
    help: () => shell.openView("help"),
    sidebar: toggleSidebar,
    pane: togglePane,
  });

  const paneShown = pane.open && workspace !== undefined && sessionId !== undefined;
  const sidebar = sidebarShown && (
    <Sidebar workspaceId={workspaceId} sessionId={session?.parentId ?? sessionId} onHide={toggleSidebar} />
  );

  return (
    <ShellContext value={shell}>
      <FolderContext value={place.cwd}>
        <WorkspaceContext value={workspace}>
          <Attention session={place.resumed ? session : undefined} folder={place.cwd && baseName(place.cwd)} />
          <div className="flex h-dvh overflow-hidden">
            {sidebar &&
              (phone ? (
                <Drawer onClose={toggleSidebar}>{sidebar}</Drawer>
              ) : (
                <div inert={paneShown && paneCovers} className="w-64 shrink-0 border-r">
                  {sidebar}
                </div>
              ))}
            <main inert={paneShown && paneCovers} className="relative flex min-w-0 flex-1 flex-col">
              <Header
                place={place}
                onShowSidebar={sidebarShown ? undefined : toggleSidebar}
                onShowPane={pane.open ? undefined : togglePane}
              />
              <LostServer />
              <Stage place={place} />
            </main>
            {paneShown && (
              <PaneHost
                sessionId={sessionId}
                name={pane.name}
                covers={paneCovers}
                args={pane.args}
                onChange={shell.openPane}
                onClose={togglePane}
              />
            )}
          </div>
          <ViewHost place={place} view={view} onClose={() => setView((open) => (open === view ? undefined : open))} />
        </WorkspaceContext>
      </FolderContext>
    </ShellContext>
  );
}
