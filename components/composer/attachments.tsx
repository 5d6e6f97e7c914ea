import { FileText, X } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Textarea } from "@/components/ui/input";
import { plural } from "@/lib/plural";
import { countLines, type Draft, type DraftImage, findPastes, type Paste, unfold } from "./draft";
import type { DraftStore } from "./draft-store";
import { focusComposer } from "./focus";

/** The draft's images and folded pastes, as chips that open. */
export function Attachments({ draft, store }: { draft: Draft; store: DraftStore }) {
  const pastes = new Set(findPastes(draft).map(({ paste }) => paste));
  if (draft.images.length + pastes.size === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex max-h-28 flex-wrap gap-1.5 overflow-y-auto px-2.5 pt-2.5">
      {draft.images.map((image) => (
        <ImageChip key={image.id} image={image} store={store} />
      ))}
      {[...pastes].map((paste) => (
        <PasteChip key={paste.number} paste={paste} store={store} />
      ))}
    </ul>
  );
}

interface ChipProps {
  name: string;
  icon: ReactNode;
  detail?: string;
  onRemove(): void;
  dialog(close: () => void): ReactNode;
}

function Chip({ name, icon, detail, onRemove, dialog }: ChipProps) {
  const [open, setOpen] = useState(false);
  return (
    <li className="flex h-8 max-w-60 items-center rounded-md border bg-subtle pr-0.75 text-xs">
      <button
        type="button"
        onClick={() => setOpen(true)}
        className="flex h-full min-w-0 items-center gap-1.5 rounded-md pr-1 pl-1"
      >
        {icon}
        <span className="truncate font-medium">{name}</span>
        {detail && <span className="shrink-0 text-faint">{detail}</span>}
      </button>
      <IconButton
        size="sm"
        icon={X}
        label={`Remove ${name}`}
        onClick={() => {
          onRemove();
          focusComposer();
        }}
      />
      {open && dialog(() => setOpen(false))}
    </li>
  );
}

const ImageChip = memo(function ImageChip({ image, store }: { image: DraftImage; store: DraftStore }) {
  const picture = (alt: string, className: string) => (
    <img src={`data:${image.mediaType};base64,${image.data}`} alt={alt} className={className} />
  );
  return (
    <Chip
      name={image.name}
      icon={picture("", "size-6 shrink-0 rounded-sm object-cover")}
      onRemove={() => store.edit({ images: store.current().images.filter((each) => each !== image) })}
      dialog={(close) => (
        <Dialog title={image.name} size="lg" onClose={close}>
          {picture(image.name, "mx-auto rounded-sm")}
        </Dialog>
      )}
    />
  );
});

const PasteChip = memo(function PasteChip({ paste, store }: { paste: Paste; store: DraftStore }) {
  const name = `Pasted text ${paste.number}`;
  const lines = countLines(paste.text);
  const replaceToken = (text: string) => store.edit({ text: unfold(store.current().text, [{ ...paste, text }]) });
  const rewrite = (text: string) =>
    store.edit({ pastes: store.current().pastes.map((each) => (each === paste ? { ...paste, text } : each)) });
  return (
    <Chip
      name={name}
      icon={<FileText className="ml-1 text-faint" />}
      detail={lines > 1 ? plural(lines, "line") : plural(paste.text.length, "character")}
      onRemove={() => replaceToken("")}
      dialog={(close) => (
        <Dialog
          title={name}
          size="lg"
          onClose={close}
          footer={
            <>
              <Button onClick={() => replaceToken(paste.text)}>Unfold into the message</Button>
              <Button variant="primary" onClick={close}>
                Done
              </Button>
            </>
          }
        >
          <Textarea
            aria-label={name}
            autoFocus
            rows={18}
            spellCheck={false}
            value={paste.text}
            onChange={({ currentTarget }) => rewrite(currentTarget.value)}
            className="font-mono text-xs"
          />
        </Dialog>
      )}
    />
  );
});
