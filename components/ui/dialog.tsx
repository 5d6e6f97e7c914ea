import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./button";
import { Callout } from "./callout";
import { ScrollArea } from "./scroll-area";
import { useAction } from "./use-action";

const SIZES = { sm: "max-w-md", md: "max-w-xl", lg: "max-w-3xl", xl: "max-w-5xl", full: "h-full max-w-400" };

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  /** Without it the dialog has to be answered. */
  onClose?: () => void;
  size?: keyof typeof SIZES;
  /** Buttons, the primary one last. */
  footer?: ReactNode;
  /** The body has no padding and does its own scrolling. */
  flush?: boolean;
  /** The title is only for screen readers. */
  bare?: boolean;
  children?: ReactNode;
}

/**
 * Open for as long as it is mounted. Focus starts at the control with `autoFocus`, or else on the dialog.
 * Escape closes it, except from inside an element marked `data-takes-escape`.
 */
export function Dialog({ title, description, onClose, size = "md", footer, flush, bare, children }: DialogProps) {
  const [opener] = useState(() => document.activeElement);
  return (
    <Primitive.Root open onOpenChange={() => onClose?.()}>
      <Primitive.Portal>
        <Primitive.Overlay
          className={clsx(
            "fixed inset-0 z-50 flex items-start justify-center bg-scrim p-3",
            // A sheet on a phone, unless it is a search, whose box must stay put while its list changes.
            !bare && "max-sm:items-end max-sm:p-0 max-sm:pt-3",
            size === "full" ? "sm:p-6" : "sm:py-[10dvh]",
          )}
        >
          <Primitive.Content
            data-dialog
            {...(description ? {} : { "aria-describedby": undefined })}
            className={clsx(
              "floating flex max-h-full w-full flex-col overflow-hidden",
              !bare && "max-sm:max-w-none max-sm:rounded-b-none max-sm:border-x-0 max-sm:border-b-0",
              SIZES[size],
            )}
            onEscapeKeyDown={(event) => {
              if (event.target instanceof Element && event.target.closest("[data-takes-escape]"))
                event.preventDefault();
            }}
            onOpenAutoFocus={(event) => {
              event.preventDefault();
              if (event.target instanceof HTMLElement) event.target.focus();
            }}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (document.activeElement !== document.body) return;
              const usable = opener instanceof HTMLElement && opener.isConnected && opener !== document.body;
              (usable ? opener : document.getElementById("composer"))?.focus();
            }}
          >
            <header
              className={bare ? "sr-only" : clsx("flex items-start gap-3 px-5", flush ? "border-b py-3" : "pt-4 pb-2")}
            >
              <div className="min-w-0 flex-1">
                <Primitive.Title className="wrap-anywhere font-semibold text-base leading-7">{title}</Primitive.Title>
                {description && (
                  <Primitive.Description className="wrap-anywhere text-muted">{description}</Primitive.Description>
                )}
              </div>
              {onClose && !bare && <IconButton icon={X} label="Close" className="-mr-2" onClick={onClose} />}
            </header>
            {flush ? children : <ScrollArea className="min-h-0 px-5 pt-2 pb-5 empty:p-1">{children}</ScrollArea>}
            {footer && (
              <footer className="flex flex-wrap items-center justify-end gap-2 border-t px-5 py-3">{footer}</footer>
            )}
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface ConfirmDialogProps {
  title: string;
  description: ReactNode;
  confirmLabel: string;
  danger?: boolean;
  /** The dialog closes when this resolves, and shows the error if it rejects. */
  onConfirm: () => unknown;
  onClose: () => void;
}

export function ConfirmDialog({ title, description, confirmLabel, danger, onConfirm, onClose }: ConfirmDialogProps) {
  const confirm = useAction(async () => {
    await onConfirm();
    onClose();
  });
  return (
    <Dialog
      size="sm"
      title={title}
      description={description}
      onClose={onClose}
      footer={
        <>
          <Button autoFocus={danger} onClick={onClose}>
            Cancel
          </Button>
          <Button
            autoFocus={!danger}
            variant={danger ? "danger" : "primary"}
            busy={confirm.busy}
            onClick={() => confirm.run()}
          >
            {confirmLabel}
          </Button>
        </>
      }
    >
      {confirm.error && <Callout tone="danger">{confirm.error}</Callout>}
    </Dialog>
  );
}
