import { keysUnder } from "@/components/data/storage";
import { type Attachments, type Draft, EMPTY_DRAFT, hasAttachments } from "./draft";

// The text goes to localStorage, whose writes are done before a reload can cut them off. Images and pastes would not
// fit there, and go to IndexedDB.
const STORE = "attachments";

type SavedText = Pick<Draft, "text" | "clientId"> & {
  attached?: boolean;
  /** The workspace, while the session is a new chat. No list leads back to one of those once its tab is closed. */
  newChatIn?: string;
};

function keyOf(sessionId: string): string {
  return `xal.draft.${sessionId}`;
}

export function loadText(sessionId: string): SavedText {
  try {
    return JSON.parse(localStorage.getItem(keyOf(sessionId)) ?? '{"text":""}');
  } catch {
    return { text: "" };
  }
}

export function saveText(sessionId: string, saved: SavedText): void {
  if (saved.text === "" && !saved.attached) localStorage.removeItem(keyOf(sessionId));
  else localStorage.setItem(keyOf(sessionId), JSON.stringify(saved));
}

/** Copies the text that was left in another new chat of the workspace, and returns that chat's id. */
export function inheritText(sessionId: string, workspaceId: string): string | undefined {
  if (localStorage.getItem(keyOf(sessionId)) !== null) return undefined;
  const ids = keysUnder(keyOf("")).map((key) => key.slice(keyOf("").length));
  const from = ids.find((id) => loadText(id).newChatIn === workspaceId);
  if (!from) return undefined;
  const left = loadText(from);
  try {
    saveText(sessionId, left);
  } catch {
    // With storage full, it waits for a later chat.
    return undefined;
  }
  // Its own tab may still be open, and keeps it.
  saveText(from, { ...left, newChatIn: undefined });
  return from;
}

export function loadAttachments(sessionId: string): Promise<Attachments | undefined> {
  return transact("readonly", (store) => store.get(sessionId));
}

export async function saveAttachments(sessionId: string, { images, pastes }: Attachments): Promise<void> {
  if (!hasAttachments({ images, pastes })) await transact("readwrite", (store) => store.delete(sessionId));
  else await transact("readwrite", (store) => store.put({ images, pastes }, sessionId));
}

/** Drops what the browser keeps of a deleted session. */
export async function forgetDraft(sessionId: string): Promise<void> {
  saveText(sessionId, { text: "" });
  await saveAttachments(sessionId, EMPTY_DRAFT);
}

function transact<Result>(
  mode: IDBTransactionMode,
  act: (store: IDBObjectStore) => IDBRequest<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("xal-drafts");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode);
      const request = act(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}
