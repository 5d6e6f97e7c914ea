import clsx from "clsx";
import type { ReactNode } from "react";
import { CopyButton } from "@/components/ui/copy-button";
import { Dialog } from "@/components/ui/dialog";
import { ScrollArea } from "@/components/ui/scroll-area";
import { printable } from "@/components/ui/terminal-text";
import type { Image } from "@/lib/protocol/events";
import { useDisclosure } from "./transcript-context";

const TAIL_LINES = 6;
const BOX = "rounded-md border bg-subtle font-mono text-xs leading-5";

export function ScrollBox({ className, children }: { className?: string; children: ReactNode }) {
  return <ScrollArea className={clsx(BOX, "max-h-96 px-3 py-2", className)}>{children}</ScrollArea>;
}

export function Output({ text, command, live }: { text: string; command?: string; live?: boolean }) {
  const shown = printable(text);
  return (
    <div className="group/output relative">
      {/* A reversed column scrolls from its end, and so follows output as it comes. */}
      <ScrollBox className={clsx("wrap-anywhere whitespace-pre-wrap text-muted", live && "flex flex-col-reverse")}>
        {command && <div className="mb-1 text-fg">$ {command}</div>}
        {shown || <span className="font-sans text-faint">No output</span>}
      </ScrollBox>
      {shown && (
        <CopyButton
          text={shown}
          label="Copy output"
          className="absolute top-1.5 right-2.5 bg-subtle pointer-fine:opacity-0 focus-visible:opacity-100 group-hover/output:opacity-100"
        />
      )}
    </div>
  );
}

/** The last few lines of output that is still coming. */
export function OutputTail({ text }: { text: string }) {
  const tail = printable(text).split("\n").slice(-TAIL_LINES).join("\n");
  return <pre className={clsx(BOX, "overflow-hidden text-ellipsis px-3 py-2 text-muted")}>{tail}</pre>;
}

function Thumbnail({ id, image, name }: { id: string; image: Image; name: string }) {
  const [enlarged, toggle] = useDisclosure(id);
  const source = `data:${image.mediaType};base64,${image.data}`;
  return (
    <>
      <button type="button" onClick={toggle} className="cursor-zoom-in overflow-hidden rounded-md border">
        <img src={source} alt={name} className="h-24 min-w-12 max-w-56 object-cover" />
      </button>
      {enlarged && (
        <Dialog title={name} size="xl" onClose={toggle}>
          <img src={source} alt={name} className="mx-auto max-h-[65dvh]" />
        </Dialog>
      )}
    </>
  );
}

export function Images({ id, images = [] }: { id: string; images?: Image[] }) {
  const named = images.map((image, index) => ({ image, name: `Image ${index + 1}` }));
  if (named.length === 0) return null;
  return (
    <div className="flex flex-wrap gap-2">
      {named.map(({ image, name }) => (
        <Thumbnail key={name} id={`${id} ${name}`} image={image} name={name} />
      ))}
    </div>
  );
}
