import { basename, dirname, parse } from "node:path";
import { pathToFileURL } from "node:url";
import * as zod from "zod";
import { messageOf } from "../../lib/errors";
import type { Warning } from "../../lib/protocol/events";
import { untilAborted } from "../abortable";
import type { Session, Workspace } from "../agent/types";
import { stampOf } from "../files";
import { locatePlugin } from "./locate";
import type { Plugin } from "./public";
import type { PluginHost, PluginParts } from "./types";

const LOAD_MS = 10_000;

type Loaded = Workspace["plugins"][number];

const callable = zod.custom((value) => typeof value === "function", "expected a function");
const functions = (names: string) =>
  zod.strictObject(Object.fromEntries(names.split(" ").map((name) => [name, callable.optional()])));

const partsShape = functions("tools prompt toolSource commands refresh warnings pendingView routes dispose").extend({
  hooks: functions("prompt beforeRequest overflow beforeTool aroundTool afterTool turnEnd turnSettled").optional(),
});
const toolsShape = zod.array(
  zod.object({
    name: zod.string().regex(/^[A-Za-z_][\w-]{0,63}$/, "expected up to 64 letters, digits, hyphens and underscores"),
    description: zod.string(),
    input: zod.instanceof(zod.ZodType, { error: "expected a zod schema" }),
    readOnly: zod.boolean(),
    subject: callable,
    run: callable,
  }),
);
const promptShape = zod.array(zod.object({ name: zod.string(), text: zod.string() }));
const commandsShape = zod.array(
  zod.object({
    name: zod.string().regex(/^[a-z0-9_][a-z0-9_.:-]*$/, "expected a lower-case name"),
    description: zod.string(),
    run: callable,
  }),
);
const warningsShape = zod.array(zod.object({ text: zod.string() }));

function check(shape: zod.ZodType, value: unknown): void {
  const { error } = shape.safeParse(value);
  if (error)
    throw new Error(
      error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": ")).join("; "),
    );
}

function locate(specifier: string, host: PluginHost): string {
  const layer = host.config.sourceOf(["plugins"]);
  const base = layer?.scope === "project" ? host.root : host.home;
  return locatePlugin(specifier, { base, configFolder: dirname(layer?.path ?? base), userHome: host.launch.env.HOME });
}

/** What a plugin lists is asked for before every request. A fault there withdraws that list instead of failing each turn. */
function guarded(name: string, parts: PluginParts, path: string): Loaded {
  const faults = new Map<string, Warning>();
  function safely<Args extends [session?: Session], Item>(
    part: string,
    shape: zod.ZodType,
    list?: (...args: Args) => readonly Item[],
  ) {
    return (...args: Args): readonly Item[] => {
      try {
        const items = list?.apply(parts, args) ?? [];
        check(shape, items);
        faults.delete(part);
        return items;
      } catch (error) {
        const text = `The ${part} of plugin ${name} are left out: ${messageOf(error)}`;
        const isNew = !faults.has(part);
        faults.set(part, { path, text });
        if (isNew && args[0]?.busy) args[0].append({ type: "error", message: text });
        return [];
      }
    };
  }
  const warnings = safely("warnings", warningsShape, parts.warnings);
  return {
    ...parts,
    name,
    builtIn: false,
    tools: safely("tools", toolsShape, parts.tools),
    prompt: safely("prompt sections", promptShape, parts.prompt),
    commands: safely("commands", commandsShape, parts.commands),
    toolSource: () => `Plugin: ${name}`,
    warnings: () => [...warnings(), ...faults.values()],
    async refresh() {
      faults.delete("updates");
      try {
        await parts.refresh?.();
      } catch (error) {
        faults.set("updates", { path, text: `Plugin ${name} could not refresh: ${messageOf(error)}` });
      }
    },
  };
}

async function load(specifier: string, host: PluginHost, taken: Set<string>): Promise<Loaded> {
  const path = locate(specifier, host);
  // Node keeps a module for good, so an edited one needs a new address.
  const module: { default?: Plugin; name?: unknown } = await importOutside(
    `${pathToFileURL(path).href}?${stampOf(path)}`,
  );
  if (typeof module.default !== "function")
    throw new Error("its default export must be a function that takes the host");
  const name =
    typeof module.name === "string"
      ? module.name
      : /\.[cm]?[jt]s$/.test(specifier)
        ? parse(specifier).name
        : basename(specifier);
  if (taken.has(name)) throw new Error(`another plugin is named ${name}. Export a different \`name\``);
  taken.add(name);
  const settings = host.config.section(["pluginConfig", name], zod.json().optional());
  const parts = await module.default({ ...host, z: zod, settings });
  check(partsShape, parts);
  return guarded(name, parts, path);
}

/** A plugin that fails to load adds nothing but a warning. */
export async function loadUserPlugins(
  specifiers: string[],
  host: PluginHost,
  builtInNames: string[],
): Promise<Loaded[]> {
  const taken = new Set(builtInNames);
  const plugins: Loaded[] = [];
  for (const specifier of new Set(specifiers)) {
    const deadline = AbortSignal.timeout(LOAD_MS);
    const plugin = await untilAborted(load(specifier, host, taken), deadline).catch((error: unknown): Loaded => {
      const why = deadline.aborted
        ? "it took over 10 seconds"
        : error instanceof zod.ZodError
          ? zod.prettifyError(error)
          : messageOf(error).split("\nRequire stack")[0];
      const warning = {
        path: host.config.sourceOf(["plugins"])?.path,
        text: `Plugin ${specifier} was not loaded: ${why}`,
      };
      return { name: specifier, builtIn: false, warnings: () => [warning] };
    });
    plugins.push(plugin);
  }
  return plugins;
}
