import { Blocks } from "lucide-react";
import type { SubmitEvent } from "react";
import { useUnsent } from "@/components/composer/unsent";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Field, Input, Select } from "@/components/ui/input";
import { useAction } from "@/components/ui/use-action";
import { asText } from "@/lib/json";
import type { Json, JsonObject } from "@/lib/protocol/events";
import type { Answer } from "@/lib/protocol/requests";
import type { PendingAsk } from "@/lib/protocol/session";
import { useCardKeys } from "./card-keys";
import { countProblem, defaultsOf, enteredIn, enteredValue, type FormField, fieldsOf, typedLines } from "./form-fields";

const INPUT_TYPES: Record<string, string> = { email: "email", uri: "url", date: "date", "date-time": "datetime-local" };

const numberOf = (value: Json | undefined) => (typeof value === "number" ? value : undefined);

function Checkbox({ name, value, label, checked }: { name: string; value?: string; label: string; checked: boolean }) {
  return (
    <label className="wrap-anywhere flex min-h-6 items-center gap-2">
      <input type="checkbox" name={name} value={value} defaultChecked={checked} />
      {label}
    </label>
  );
}

function Control({ field, initial = [] }: { field: FormField; initial?: string[] }) {
  const { name, label, hint, required, kind, options, schema } = field;
  const note = hint && <p className="text-faint text-xs">{hint}</p>;
  const title = (
    <>
      {label}
      {required && <span className="ml-1.5 font-normal text-faint text-xs">required</span>}
    </>
  );
  if (kind === "boolean") {
    return (
      <div className="sm:col-span-2">
        <Checkbox name={name} label={label} checked={initial.length > 0} />
        {note}
      </div>
    );
  }
  if (kind === "many") {
    return (
      <fieldset className="min-w-0 sm:col-span-2">
        <legend className="font-medium">{title}</legend>
        <div className="my-1 flex flex-wrap gap-x-4">
          {options.map((option) => (
            <Checkbox key={option.value} name={name} {...option} checked={initial.includes(option.value)} />
          ))}
        </div>
        {note}
      </fieldset>
    );
  }
  const common = { name, required, defaultValue: initial[0] };
  return (
    <Field label={title} hint={hint}>
      {kind === "one" ? (
        <Select {...common}>
          {schema.default === undefined && <option value="">Choose…</option>}
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </Select>
      ) : (
        <Input
          {...common}
          type={kind === "number" ? "number" : INPUT_TYPES[asText(schema.format)]}
          step={schema.type === "number" ? "any" : undefined}
          min={numberOf(schema.minimum)}
          max={numberOf(schema.maximum)}
          minLength={numberOf(schema.minLength)}
          maxLength={numberOf(schema.maxLength)}
        />
      )}
    </Field>
  );
}

interface FormCardProps {
  ask: Extract<PendingAsk, { kind: "form" }>;
  onAnswer(answer: Answer): Promise<void>;
}

export function FormCard({ ask, onAnswer }: FormCardProps) {
  const fields = fieldsOf(ask.schema);
  const [entered, save] = useUnsent(ask.id, defaultsOf(fields), (entered) => typedLines(fields, entered));
  const keys = useCardKeys<HTMLFormElement>();

  function read(form: HTMLFormElement): JsonObject {
    const data = enteredIn(form, fields);
    const values = fields.flatMap((field) => {
      const value = enteredValue(field, data[field.name] ?? []);
      const problem = countProblem(field, value);
      if (problem) throw new Error(problem);
      return value === undefined ? [] : [[field.name, value]];
    });
    return Object.fromEntries(values);
  }

  const answer = useAction((choice: "decline" | "cancel" | HTMLFormElement) =>
    onAnswer(
      typeof choice === "string" ? { kind: "form", choice } : { kind: "form", choice: "accept", values: read(choice) },
    ),
  );

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    void answer.run(event.currentTarget);
  }

  return (
    <form
      {...keys}
      aria-label={`Form from ${ask.source}`}
      onChange={({ currentTarget }) => save(enteredIn(currentTarget, fields))}
      onSubmit={submit}
      className="outline-none"
    >
      <div className="flex flex-col gap-3 p-3">
        <header className="flex items-start gap-2">
          <Blocks className="mt-0.75 text-accent" />
          <div className="wrap-anywhere min-w-0">
            <h2 className="whitespace-pre-wrap font-semibold">{ask.message}</h2>
            <p className="text-muted">
              From the MCP server <span className="font-medium">{ask.source}</span>. Your answers go to it.
            </p>
          </div>
        </header>
        <div className="grid gap-3 empty:hidden sm:grid-cols-2">
          {fields.map((field) => (
            <Control key={field.name} field={field} initial={entered[field.name]} />
          ))}
        </div>
      </div>
      <div className="sticky bottom-0 flex flex-col gap-2 border-t bg-raised px-3 py-2.5">
        {answer.error && <Callout tone="danger">{answer.error}</Callout>}
        <div className="flex gap-2">
          <Button type="submit" variant="primary" busy={answer.busy}>
            Submit
          </Button>
          <Button disabled={answer.busy} onClick={() => answer.run("decline")}>
            Decline
          </Button>
          <Button variant="ghost" disabled={answer.busy} onClick={() => answer.run("cancel")}>
            Cancel
          </Button>
        </div>
      </div>
    </form>
  );
}
