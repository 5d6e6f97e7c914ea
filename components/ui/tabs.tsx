import clsx from "clsx";
import { Tabs as Primitive } from "radix-ui";
import type { ReactNode } from "react";
import type { ChoiceProps } from "./segmented";

interface TabsProps<Value extends string> extends ChoiceProps<Value> {
  /** Shown at the end of the tab bar. */
  actions?: ReactNode;
  /** The chosen tab's content. */
  children: ReactNode;
}

export function Tabs<Value extends string>({
  label,
  value,
  onChange,
  options,
  actions,
  className,
  children,
}: TabsProps<Value>) {
  return (
    <Primitive.Root
      value={value}
      onValueChange={(next) => onChange(next as Value)}
      className={clsx("flex min-h-0 flex-col", className)}
    >
      <div className="flex h-11 shrink-0 items-center gap-2 border-b px-1 sm:px-2">
        <Primitive.List aria-label={label} className="flex flex-1 sm:gap-0.5 overflow-x-auto p-1">
          {options.map((option) => (
            <Primitive.Trigger
              key={option.value}
              value={option.value}
              className="flex h-7 items-center gap-1.5 whitespace-nowrap rounded-md px-2 sm:px-2.5 font-medium text-muted hover:text-fg aria-selected:bg-hover aria-selected:text-fg"
            >
              {option.label}
            </Primitive.Trigger>
          ))}
        </Primitive.List>
        {actions}
      </div>
      <Primitive.Content
        key={value}
        value={value}
        className="-outline-offset-2 flex min-h-0 flex-1 flex-col overflow-y-auto"
      >
        {children}
      </Primitive.Content>
    </Primitive.Root>
  );
}
