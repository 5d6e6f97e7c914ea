export interface ProviderInfo {
  id: string;
  label: string;
  /** `none`: a local server that usually takes no key. `sign-in`: tokens come from the browser. */
  auth: "key" | "none" | "sign-in";
  /** Missing where the user must give one. */
  baseUrl?: string;
  /** The variables that are read when no key is saved, first one first. */
  keyVariables?: string[];
  /** Where to get a key. */
  keyUrl?: string;
  /** False for a service that holds a key and offers no model to talk to. */
  chat: boolean;
}

/** Never holds a key. */
export interface ConnectionInfo {
  name: string;
  provider: string;
  baseUrl: string;
  /** False: it exists only because `keyVariable` is set. */
  saved: boolean;
  credential: "saved" | "variable" | "signed-in" | "none";
  keyVariable?: string;
  /** Who signed in. */
  account?: string;
  /** The model that answers when none is named. */
  model?: string;
  contextWindow?: number;
  chat: boolean;
  isDefault: boolean;
}

export interface ModelInfo {
  id: string;
  label?: string;
  contextWindow?: number;
}

export interface ModelList {
  connection: string;
  provider: string;
  models: ModelInfo[];
  /** Why the provider could not be asked. `models` then holds only the connection's own model. */
  error?: string;
  /** With `error`: the server was not reached, or is failing. */
  unreachable?: boolean;
  /** The connection's own model, if the provider lists others and not that. */
  unlisted?: string;
}

export interface ConnectionCheck {
  models: ModelInfo[];
  suggested?: string;
  /** Set when the server gave no list, for a reason other than a refused key. */
  problem?: string;
}

export interface Connected {
  connection: ConnectionInfo;
  warning?: string;
}

/** A sign-in that waits for the user to finish at `url`. */
export interface SignIn {
  id: string;
  url: string;
}

export const CHATGPT_USAGE_URL = "https://chatgpt.com/settings/usage";

export function describeCredential({ credential, keyVariable, account, provider }: ConnectionInfo): string {
  if (credential === "signed-in") return account ? `signed in as ${account}` : "signed in";
  if (credential === "none") return provider === "openai-chatgpt" ? "signed out" : "no key";
  return credential === "saved" ? "saved key" : `key from ${keyVariable}`;
}
