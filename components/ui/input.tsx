import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";

const CONTROL =
  "w-full min-w-0 rounded-md border border-line-strong bg-canvas px-2.5 text-sm pointer-coarse:text-lg -outline-offset-1 disabled:opacity-50 aria-invalid:border-danger";

export function Input(props: ComponentProps<"input">) {
  return <input autoComplete="off" spellCheck={false} {...props} className={clsx(CONTROL, "h-8", props.className)} />;
}

export function Textarea(props: ComponentProps<"textarea">) {
  return <textarea rows={3} {...props} className={clsx(CONTROL, "block py-1.5", props.className)} />;
}

/** The system's own list, for a few fixed choices. Longer lists want a `Picker`. */
export function Select({ className, ...props }: ComponentProps<"select">) {
  return (
    <span className={clsx("relative block", className)}>
      <select {...props} className={clsx(CONTROL, "h-8 appearance-none truncate pr-7")} />
      <ChevronDown className="pointer-events-none absolute top-2.25 right-2 text-faint" />
    </span>
  );
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  className?: string;
  /** One control, which gets its id and description from here. */
  children: ReactElement<ComponentProps<"input">>;
}

export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={clsx("flex flex-col gap-1.5", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {cloneElement(children, {
        id,
        "aria-describedby": note ? `${id}-note` : undefined,
        "aria-invalid": error ? true : undefined,
      })}
      {note && (
        <p id={`${id}-note`} role={error && "alert"} className={clsx("text-xs", error ? "text-danger" : "text-faint")}>
          {note}
        </p>
      )}
    </div>
  );
}
