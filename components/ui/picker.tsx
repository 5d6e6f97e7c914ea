import { Command } from "cmdk";
import { Check, Search } from "lucide-react";
import { type ComponentProps, type ReactElement, type ReactNode, useState } from "react";
import { Popover } from "./popover";

/** Providers list hundreds of models; typing finds the rest. */
const MAX_SHOWN = 100;
/** A list this short is read rather than searched. Its search box shows once something is typed. */
const SHORT_LIST = 6;

export interface PickerOption {
  value: string;
  label: string;
  description?: ReactNode;
  group?: string;
  icon?: ReactNode;
  /** Shown at the row's end. */
  detail?: ReactNode;
}

interface PickerListProps {
  label: string;
  options: PickerOption[];
  value?: string;
  onSelect(value: string): void;
  placeholder?: string;
  empty?: ReactNode;
  /** Offers what was typed as a last option, under this label. */
  custom?(query: string): string;
  /** Given this, the caller does the filtering. */
  onSearch?(query: string): void;
  initialQuery?: string;
  footer?: ReactNode;
}

function matching(options: PickerOption[], query: string): PickerOption[] {
  const words = query.toLowerCase().split(/\s+/);
  return options.filter(({ label, group = "" }) =>
    words.every((word) => `${label} ${group}`.toLowerCase().includes(word)),
  );
}

/** A search box over a list, for use in a popover or a flush dialog. */
export function PickerList({
  label,
  options,
  value,
  onSelect,
  placeholder = "Search…",
  empty = "Nothing matches.",
  custom,
  onSearch,
  initialQuery = "",
  footer,
}: PickerListProps) {
  const [query, setQuery] = useState(initialQuery);
  const [cursor, setCursor] = useState(value);
  const typed = query.trim();
  const found = onSearch ? options : matching(options, typed);
  const shown = found.slice(0, MAX_SHOWN);
  if (custom && typed && !options.some((option) => option.value === typed))
    shown.push({ value: typed, label: custom(typed) });
  const active = shown.find((option) => option.value === cursor) ?? shown[0];
  const plain = !onSearch && !custom && !query && options.length <= SHORT_LIST;
  return (
    <Command
      label={label}
      shouldFilter={false}
      loop
      vimBindings={false}
      value={active?.value ?? ""}
      onValueChange={setCursor}
      className="flex min-h-0 flex-col"
    >
      <div className={plain ? "sr-only" : "flex items-center gap-2 border-b px-3 in-data-dialog:px-5"}>
        <Search className="text-faint" />
        <Command.Input
          autoFocus
          value={query}
          onValueChange={(text) => {
            setQuery(text);
            onSearch?.(text);
          }}
          placeholder={placeholder}
          inputMode={plain ? "none" : undefined}
          className="h-10 min-w-0 flex-1 outline-none pointer-coarse:text-lg"
        />
      </div>
      <Command.List
        label={label}
        hidden={shown.length === 0}
        className="max-h-88 scroll-py-1 overflow-y-auto p-1 in-data-dialog:px-3 in-data-dialog:py-2"
      >
        {[...new Set(shown.map((option) => option.group))].map((group) => (
          <Command.Group
            key={group ?? ""}
            heading={group && <div className="truncate px-2 pt-2 pb-1 text-faint text-xs">{group}</div>}
          >
            {shown
              .filter((option) => option.group === group)
              .map((option) => (
                <Command.Item
                  key={option.value}
                  value={option.value}
                  onSelect={() => onSelect(option.value)}
                  className="option items-start py-1.5"
                >
                  {option.icon && <span className="mt-0.75">{option.icon}</span>}
                  <div className="min-w-0 flex-1">
                    <div className="flex items-center gap-2">
                      <span className="flex-1 truncate">{option.label}</span>
                      {option.detail && <span className="flex shrink-0 text-faint text-xs">{option.detail}</span>}
                      {option.value === value && (
                        <Check role="img" aria-hidden={false} aria-label="Current" className="text-accent" />
                      )}
                    </div>
                    {option.description && (
                      <div className="wrap-anywhere line-clamp-2 text-faint text-xs">{option.description}</div>
                    )}
                  </div>
                </Command.Item>
              ))}
          </Command.Group>
        ))}
      </Command.List>
      {shown.length === 0 && <div className="px-3 py-6 text-center text-faint">{empty}</div>}
      {found.length > MAX_SHOWN && (
        <div className="border-t px-3 py-1.5 text-faint text-xs">
          {found.length - MAX_SHOWN} more. Type to narrow the list.
        </div>
      )}
      {footer && <div className="border-t p-1 in-data-dialog:px-3">{footer}</div>}
    </Command>
  );
}

interface PickerProps
  extends PickerListProps,
    Pick<ComponentProps<typeof Popover>, "side" | "align" | "open" | "onOpenChange" | "onCloseAutoFocus"> {
  trigger: ReactElement;
}

export function Picker({ trigger, side, align = "start", open, onOpenChange, onCloseAutoFocus, ...list }: PickerProps) {
  const [ownOpen, setOwnOpen] = useState(false);
  function setOpen(next: boolean): void {
    setOwnOpen(next);
    onOpenChange?.(next);
  }
  return (
    <Popover
      {...{ trigger, side, align, onCloseAutoFocus }}
      label={list.label}
      open={open ?? ownOpen}
      onOpenChange={setOpen}
      className="flex w-80 flex-col"
    >
      <PickerList
        {...list}
        onSelect={(value) => {
          setOpen(false);
          list.onSelect(value);
        }}
      />
    </Popover>
  );
}
