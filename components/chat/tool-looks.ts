import {
  Blocks,
  BookOpen,
  Bot,
  Braces,
  CircleStop,
  ClipboardList,
  FilePlus,
  FileText,
  FolderSearch,
  Globe,
  History,
  Hourglass,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquare,
  Pencil,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { capitalised } from "@/components/ui/format";
import type { CallEntry } from "@/lib/transcript";

interface ToolLook {
  icon: LucideIcon;
  /** For a call that has not run, or did not succeed. */
  verb: string;
  doing?: string;
  done?: string;
  /** Its subject is words, not code. */
  prose?: boolean;
}

const LOOKS = new Map<string, ToolLook>(
  Object.entries({
    read: { icon: FileText, verb: "Read", doing: "Reading" },
    write: { icon: FilePlus, verb: "Write", doing: "Writing", done: "Wrote" },
    edit: { icon: Pencil, verb: "Edit", doing: "Editing", done: "Edited" },
    bash: { icon: SquareTerminal, verb: "Run", doing: "Running", done: "Ran" },
    grep: { icon: Search, verb: "Search", doing: "Searching", done: "Searched" },
    glob: { icon: FolderSearch, verb: "Find", doing: "Finding", done: "Found" },
    webfetch: { icon: Globe, verb: "Fetch", doing: "Fetching", done: "Fetched" },
    skill: { icon: BookOpen, verb: "Load skill", done: "Loaded skill" },
    lsp: { icon: Braces, verb: "Look up", doing: "Looking up", done: "Looked up" },
    recall: { icon: History, verb: "Recall", done: "Recalled" },
    task: { icon: Bot, verb: "Start agent", done: "Started agent", prose: true },
    wait_agent: { icon: Hourglass, verb: "Wait for agents", doing: "Waiting for agents", done: "Waited for agents" },
    message_agent: { icon: MessageSquare, verb: "Message agent", done: "Messaged agent" },
    stop_agent: { icon: CircleStop, verb: "Stop agent", done: "Stopped agent" },
    ask_parent: { icon: MessageCircleQuestion, verb: "Ask parent", done: "Asked parent", prose: true },
    request_user_input: { icon: MessageCircleQuestion, verb: "Ask", done: "Asked", prose: true },
    submit_plan: { icon: ClipboardList, verb: "Propose", done: "Proposed", prose: true },
    update_plan: { icon: ListChecks, verb: "Update the checklist" },
    mcp_resources: { icon: Blocks, verb: "List resources", done: "Listed resources" },
    mcp_read_resource: { icon: Blocks, verb: "Read resource" },
    mcp_prompts: { icon: Blocks, verb: "List prompts", done: "Listed prompts" },
    mcp_get_prompt: { icon: Blocks, verb: "Get prompt", done: "Got prompt" },
    mcp_tool_search: { icon: Blocks, verb: "Search tools", done: "Searched tools" },
  }),
);

export function lookOf(
  { name, finished }: CallEntry,
  running: boolean,
): { icon: LucideIcon; label: string; prose?: boolean } {
  const look = LOOKS.get(name);
  const ran = finished?.status === "ok" || finished?.details?.kind === "command";
  if (look)
    return { icon: look.icon, label: (ran && look.done) || (running && look.doing) || look.verb, prose: look.prose };
  if (name.startsWith("mcp__")) return { icon: Blocks, label: name.slice("mcp__".length).replace("__", " · ") };
  return { icon: Wrench, label: capitalised(name.replaceAll("_", " ")) };
}

/** A call that never started has no subject from the server, so its arguments stand in. */
export function subjectOf({ started, input = {} }: CallEntry): string {
  const argument = [input.command, input.pattern, input.path, input.url, ...Object.values(input)].find(
    (value) => typeof value === "string",
  );
  return started?.subject ?? argument ?? "";
}
