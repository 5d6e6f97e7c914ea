import clsx from "clsx";
import { ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";

export interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  onChange(value: NoInfer<Value>): void;
  options: readonly { value: Value; label: ReactNode }[];
  className?: string;
}

export function Segmented<Value extends string>({ label, value, onChange, options, className }: ChoiceProps<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next: Value) => next && onChange(next)}
      className={clsx("inline-flex w-fit shrink-0 rounded-md bg-hover p-0.5", className)}
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          className="flex h-6 items-center gap-1.5 whitespace-nowrap rounded-sm px-2.5 font-medium text-muted text-xs hover:text-fg data-[state=on]:bg-thumb data-[state=on]:text-fg data-[state=on]:shadow-xs"
        >
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
