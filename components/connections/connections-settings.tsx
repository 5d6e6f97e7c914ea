import { ChevronDown, Plug, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/components/data/server";
import { useWorkspace } from "@/components/data/workspace";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { ConfirmDialog, Dialog } from "@/components/ui/dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/section";
import { Loading } from "@/components/ui/spinner";
import { useAttempt, useToast } from "@/components/ui/toast";
import { type ConnectionInfo, describeCredential } from "@/lib/protocol/connections";
import { ConnectForm } from "./connect-form";
import { ModelPicker } from "./model-picker";
import { useConnections } from "./queries";

export function ConnectionsSettings() {
  const api = useApi();
  const attempt = useAttempt();
  const toast = useToast();
  const { id } = useWorkspace();
  const { data: connections, error } = useConnections();
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<ConnectionInfo>();
  if (error) return <Callout tone="danger">{error.message}</Callout>;
  if (!connections) return <Loading />;
  const usual = connections.find(({ isDefault }) => isDefault);

  function makeDefault(connection: string, model?: string): void {
    void attempt(api.call("PUT /workspaces/:id/default-model", { param: { id }, json: { connection, model } }));
  }

  async function remove({ name }: ConnectionInfo): Promise<void> {
    const { warning } = await api.call("DELETE /workspaces/:id/connections/:name", { param: { id, name } });
    if (warning) toast(warning, "warn");
  }

  return (
    <>
      <Section
        title="Connections"
        description="Where your models come from."
        action={
          <Button size="sm" icon={Plus} onClick={() => setAdding(true)}>
            Add connection
          </Button>
        }
      >
        {connections.length === 0 ? (
          <div className="rounded-md border">
            <EmptyState icon={Plug} title="No connections">
              Add a provider's key, a ChatGPT plan or a server of your own.
            </EmptyState>
          </div>
        ) : (
          <ul aria-label="Connections" className="divide-y rounded-md border">
            {connections.map((connection) => (
              <li key={connection.name} className="flex items-center gap-2 px-3 py-2.5">
                <div className="min-w-0 flex-1">
                  <div className="flex items-center gap-2">
                    <span className="truncate font-medium">{connection.name}</span>
                    {connection.isDefault && <Badge tone="accent">Default</Badge>}
                  </div>
                  <p className="wrap-anywhere text-faint text-xs">
                    {connection.name !== connection.provider && `${connection.provider} · `}
                    {connection.baseUrl} · {describeCredential(connection)}
                  </p>
                </div>
                {connection.chat && !connection.isDefault && (
                  <Button variant="ghost" size="sm" onClick={() => makeDefault(connection.name)}>
                    Make default
                  </Button>
                )}
                {connection.saved && (
                  <IconButton
                    icon={Trash2}
                    label={`Remove ${connection.name}`}
                    onClick={() => setRemoving(connection)}
                  />
                )}
              </li>
            ))}
          </ul>
        )}
      </Section>
      {connections.some(({ chat }) => chat) && (
        <Section title="Default model" description="For new chats, here and on the command line.">
          <ModelPicker
            workspaceId={id}
            side="bottom"
            value={usual?.model ? { provider: usual.provider, connection: usual.name, model: usual.model } : undefined}
            onSelect={({ connection, model }) => makeDefault(connection, model)}
            trigger={
              <Button
                aria-label={`Default model: ${usual?.model ?? "none"}`}
                className="w-full sm:w-80 justify-between!"
              >
                <span className="truncate font-normal">{usual?.model ?? "Choose a model"}</span>
                <ChevronDown className="text-faint" />
              </Button>
            }
          />
        </Section>
      )}
      {adding && (
        <Dialog title="Add a connection" onClose={() => setAdding(false)}>
          <ConnectForm withServices onConnected={() => setAdding(false)} />
        </Dialog>
      )}
      {removing && (
        <ConfirmDialog
          danger
          title={`Remove ${removing.name}?`}
          description="Its key or sign-in is deleted from this machine. Sessions that use it will need another model."
          confirmLabel="Remove"
          onConfirm={() => remove(removing)}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </>
  );
}
