import { type ReactNode, useId } from "react";
import { useApi, useQuery } from "@/components/data/server";
import { usePreference } from "@/components/data/storage";
import { useWorkspace, useWorkspaceQuery } from "@/components/data/workspace";
import { Callout } from "@/components/ui/callout";
import { FileLink } from "@/components/ui/file-link";
import { capitalised } from "@/components/ui/format";
import { Select } from "@/components/ui/input";
import { Section } from "@/components/ui/section";
import { Switch } from "@/components/ui/switch";
import { useAction } from "@/components/ui/use-action";
import { THINKING_LEVELS } from "@/lib/protocol/session";

const LIST = "divide-y rounded-md border";

function Setting({ label, hint, children }: { label: string; hint?: string; children(id: string): ReactNode }) {
  const id = useId();
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2 px-3 py-2.5">
      <div className="min-w-48 flex-1">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        <p className="text-faint text-xs">{hint}</p>
      </div>
      {children(id)}
    </div>
  );
}

function Defaults() {
  const api = useApi();
  const { id, modes, defaults } = useWorkspace();
  const { mutate: reload } = useWorkspaceQuery(id);
  const save = useAction(async (key: "mode" | "thinking", value: string | undefined) => {
    await api.call("PATCH /workspaces/:id/config", {
      param: { id },
      json: { edits: [{ path: ["defaults", key], value }] },
    });
    const applied = (await reload())?.defaults[key];
    if (applied !== value)
      throw new Error(
        `Saved, but this workspace keeps “${applied}”, which its own configuration or a flag of xal sets.`,
      );
  });
  return (
    <Section
      title="Defaults"
      description="For new chats, here and on the command line. The model is chosen under Connections."
    >
      <div className={LIST}>
        <Setting label="Thinking effort" hint="More effort is slower and costs more.">
          {(control) => (
            <Select
              id={control}
              className="w-full sm:w-56"
              value={defaults.thinking ?? ""}
              onChange={(event) => save.run("thinking", event.target.value || undefined)}
            >
              <option value="">The provider's default</option>
              {THINKING_LEVELS.map((level) => (
                <option key={level} value={level}>
                  {capitalised(level)}
                </option>
              ))}
            </Select>
          )}
        </Setting>
        <Setting label="Mode" hint={modes.find((mode) => mode.name === defaults.mode)?.description}>
          {(control) => (
            <Select
              id={control}
              className="w-full sm:w-56"
              value={defaults.mode}
              onChange={(event) => save.run("mode", event.target.value)}
            >
              {modes.map(({ name }) => (
                <option key={name} value={name}>
                  {capitalised(name)}
                </option>
              ))}
            </Select>
          )}
        </Setting>
      </div>
      {save.error && (
        <Callout tone="danger" className="mt-2">
          {save.error}
        </Callout>
      )}
    </Section>
  );
}

function Notifications() {
  const [wanted, setWanted] = usePreference("notifications");
  const choose = useAction(async (on: boolean) => {
    const allowed = !on || ("Notification" in window && (await Notification.requestPermission()) === "granted");
    if (!allowed)
      throw new Error("The browser does not allow notifications from this page. Allow them in its site settings.");
    setWanted(on);
  });
  return (
    <Section title="This browser">
      <div className={LIST}>
        <Setting label="Notifications" hint="When a session needs you or finishes while you are elsewhere.">
          {(control) => <Switch id={control} checked={wanted} onCheckedChange={choose.run} />}
        </Setting>
      </div>
      {choose.error && (
        <Callout tone="danger" className="mt-2">
          {choose.error}
        </Callout>
      )}
    </Section>
  );
}

function ConfigFiles() {
  const { id } = useWorkspace();
  const { data } = useQuery(["config files", id], (api) => api.call("GET /workspaces/:id/config", { param: { id } }), [
    "workspaces",
  ]);
  if (!data?.files.length) return null;
  return (
    <Section
      title="Configuration files"
      description="Everything else is set in these. Where both set something, the project's wins."
    >
      <ul className={LIST}>
        {data.files.map(({ scope, path }) => (
          <li key={path} className="flex items-baseline justify-between gap-6 px-3 py-2.5">
            <span className="font-medium">{scope === "user" ? "Yours" : "Project"}</span>
            <FileLink path={path} className="wrap-anywhere font-mono text-muted text-xs">
              {path}
            </FileLink>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function GeneralSettings() {
  return (
    <>
      <Defaults />
      <Notifications />
      <ConfigFiles />
    </>
  );
}
