import { Copy, Download } from "lucide-react";
import { useState } from "react";
import { forgetDraft } from "@/components/composer/draft-storage";
import { useApi } from "@/components/data/server";
import { useSession } from "@/components/data/session";
import { useShell, type ViewProps } from "@/components/data/shell";
import { forgetComments } from "@/components/review/comments";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { copyText } from "@/components/ui/copy-button";
import { ConfirmDialog, Dialog } from "@/components/ui/dialog";
import { download } from "@/components/ui/download";
import { Segmented } from "@/components/ui/segmented";
import { useToast } from "@/components/ui/toast";
import { useAction } from "@/components/ui/use-action";
import { TextDialog } from "./text-dialog";

const FORMATS = {
  markdown: { label: "Markdown", extension: "md", hint: "The conversation as a document to read or share." },
  jsonl: { label: "JSONL", extension: "jsonl", hint: "Every event of the log, one JSON object a line." },
};
type Format = keyof typeof FORMATS;

export function RenameView({ args: [id = "", current = ""], onClose }: ViewProps) {
  const api = useApi();
  const rename = (title: string) => api.call("PATCH /sessions/:id", { param: { id }, json: { title } });
  return (
    <TextDialog
      title="Rename session"
      label="Title"
      initial={current}
      input={{ maxLength: 200 }}
      submitLabel="Rename"
      onSubmit={rename}
      onClose={onClose}
    />
  );
}

export function DeleteView({ args: [id = "", title], onClose }: ViewProps) {
  const api = useApi();
  const shell = useShell();
  async function remove(): Promise<void> {
    await api.call("DELETE /sessions/:id", { param: { id } });
    if (shell.sessionId === id) shell.openView("new");
    forgetComments(id);
    await forgetDraft(id);
  }
  return (
    <ConfirmDialog
      danger
      title="Delete this session?"
      description={`“${title}” and its undo history will be gone for good. Your files stay as they are.`}
      confirmLabel="Delete"
      onConfirm={remove}
      onClose={onClose}
    />
  );
}

export function ExportView({ args: [wanted, named], onClose }: ViewProps) {
  const api = useApi();
  const toast = useToast();
  const { sessionId } = useShell();
  const id = named ?? sessionId ?? "";
  const session = useSession(id);
  const [format, setFormat] = useState<Format>(wanted === "jsonl" ? "jsonl" : "markdown");

  function save(text: string): void {
    const name =
      session?.title
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.join("-")
        .slice(0, 60) ?? id;
    download(`${name}.${FORMATS[format].extension}`, text);
  }

  const action = useAction(async (deliver: (text: string) => unknown) => {
    await deliver(await api.call("GET /sessions/:id/export", { param: { id }, query: { format } }));
    onClose();
  });
  return (
    <Dialog
      size="sm"
      title="Export session"
      onClose={onClose}
      footer={
        <>
          <Button
            icon={Copy}
            disabled={action.busy}
            onClick={() => action.run((text) => copyText(text).then(() => toast("Copied the session.", "ok")))}
          >
            Copy
          </Button>
          <Button autoFocus variant="primary" icon={Download} busy={action.busy} onClick={() => action.run(save)}>
            Download
          </Button>
        </>
      }
    >
      <Segmented
        label="Format"
        value={format}
        onChange={setFormat}
        options={Object.entries(FORMATS).map(([value, { label }]) => ({ value: value as Format, label }))}
      />
      <p className="mt-2 text-muted">{FORMATS[format].hint}</p>
      {action.error && (
        <Callout tone="danger" className="mt-3">
          {action.error}
        </Callout>
      )}
    </Dialog>
  );
}
