import { ArrowLeft } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Field, Input } from "@/components/ui/input";
import { PickerList } from "@/components/ui/picker";
import { useAction } from "@/components/ui/use-action";
import type { ConnectionCheck, ProviderInfo } from "@/lib/protocol/connections";
import { modelOption } from "./model-picker";

interface ModelStepProps {
  provider: ProviderInfo;
  check: ConnectionCheck;
  onBack(): void;
  onSave(choice: { model: string; contextWindow?: number }): Promise<void>;
}

export function ModelStep({ provider, check: { models, suggested, problem }, onBack, onSave }: ModelStepProps) {
  const [model, setModel] = useState(suggested ?? "");
  const [tokens, setTokens] = useState("");
  const submit = useRef<HTMLButtonElement>(null);
  const listed = models.find(({ id }) => id === model);
  const asksWindow = !provider.baseUrl && !listed?.contextWindow;
  const save = useAction(() => onSave({ model, contextWindow: asksWindow && tokens ? Number(tokens) : undefined }));
  const first = models.find(({ id }) => id === suggested);
  const shown = [...(listed ? [] : [{ id: model }]), ...new Set(first ? [first, ...models] : models)];

  return (
    <form
      className="flex flex-col gap-4 text-left"
      onSubmit={(event) => {
        event.preventDefault();
        void save.run();
      }}
    >
      {models.length > 0 ? (
        <div>
          <p className="font-medium">Model</p>
          <p className="mb-1.5 text-muted">The connection works. Choose the model that new sessions start with.</p>
          <div className="flex max-h-72 flex-col overflow-hidden rounded-md border border-line-strong">
            <PickerList
              label="Model"
              placeholder="Search models…"
              options={shown.map(modelOption)}
              value={model}
              custom={(typed) => `Use “${typed}”`}
              onSelect={(id) => {
                setModel(id);
                submit.current?.focus();
              }}
            />
          </div>
        </div>
      ) : (
        <>
          <Callout tone="warn" title="No list of models">
            {problem ?? `${provider.label} has no models yet.`}
          </Callout>
          <Field label="Model" hint="Name the model to save the connection anyway.">
            <Input autoFocus required value={model} onChange={(event) => setModel(event.target.value)} />
          </Field>
        </>
      )}
      {asksWindow && (
        <Field
          label="Context window"
          hint="Optional. The most tokens that the model takes, so that Xal compacts in time."
        >
          <Input
            type="number"
            min={1000}
            placeholder="128000"
            value={tokens}
            onChange={(event) => setTokens(event.target.value)}
          />
        </Field>
      )}
      {save.error && <Callout tone="danger">{save.error}</Callout>}
      <div className="flex justify-between">
        <Button variant="ghost" icon={ArrowLeft} className="-ml-3" onClick={onBack}>
          Back
        </Button>
        <Button ref={submit} type="submit" variant="primary" busy={save.busy}>
          Connect
        </Button>
      </div>
    </form>
  );
}
