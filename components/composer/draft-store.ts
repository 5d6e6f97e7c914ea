import {
  type Attachments,
  type Draft,
  EMPTY_DRAFT,
  hasAttachments,
  isBlank,
  joinDrafts,
  type Paste,
  randomId,
  withParagraph,
} from "./draft";
import { inheritText, loadAttachments, loadText, saveAttachments, saveText } from "./draft-storage";

export interface DraftStore {
  current(): Draft;
  subscribe(listener: () => void): () => void;
  edit(change: Partial<Omit<Draft, "clientId">>): void;
  /** Adds a paragraph after what is there. */
  append(text: string): void;
  /** Keeps a long text for the token that the caller then puts in the draft. */
  addPaste(text: string): Paste;
  /** Sending waits for this, so that Enter right after a drop takes the image along. */
  attaching(work: Promise<unknown>): void;
  /** Empties the draft at once, and puts it back if `deliver` fails. Messages go out in order. */
  send(deliver: (draft: Draft) => Promise<void>): Promise<void>;
}

const OFFER_EVENT = "xal:draft";
type Offer = CustomEvent<{ sessionId: string; text: string }>;

/** Adds a paragraph to a session's draft, whether or not its composer is on screen. */
export function addToDraft(sessionId: string, text: string): void {
  const offer: Offer = new CustomEvent(OFFER_EVENT, { detail: { sessionId, text }, cancelable: true });
  window.dispatchEvent(offer);
  if (offer.defaultPrevented) return;
  const saved = loadText(sessionId);
  saveText(sessionId, { ...saved, text: withParagraph(saved.text, text), clientId: undefined });
}

/** Takes what `addToDraft` is given for this session, until the result is called. */
export function takeOffers(sessionId: string, take: (text: string) => void): () => void {
  function listener(event: Event): void {
    const { detail } = event as Offer;
    if (detail.sessionId !== sessionId) return;
    event.preventDefault();
    take(detail.text);
  }
  window.addEventListener(OFFER_EVENT, listener);
  return () => window.removeEventListener(OFFER_EVENT, listener);
}

interface DraftOptions {
  /** The workspace's id, for as long as the session is a new chat. */
  newChatIn(): string | undefined;
  onUnsaved(): void;
  /** The tab was closed before the draft's images or pastes had been written. */
  onAttachmentsLost(): void;
}

/** A session's draft. Until the server has taken a message, it is saved as part of the draft. */
export function createDraftStore(sessionId: string, options: DraftOptions): DraftStore {
  const { newChatIn, onUnsaved, onAttachmentsLost } = options;
  const workspaceId = newChatIn();
  const source = (workspaceId && inheritText(sessionId, workspaceId)) || sessionId;
  const { attached, text, clientId } = loadText(sessionId);
  const listeners = new Set<() => void>();
  let draft: Draft = { ...EMPTY_DRAFT, text, clientId };
  let unconfirmed: Draft[] = [];
  let saved = draft;
  let deliveries: Promise<unknown> = Promise.resolve();
  const arriving = new Set<Promise<unknown>>();

  function set(next: Draft): void {
    draft = next;
    for (const listener of listeners) listener();
    save([...unconfirmed, draft].reduce(joinDrafts)).catch(onUnsaved);
  }

  async function save(whole: Draft): Promise<void> {
    const attachmentsChanged = whole.images !== saved.images || whole.pastes !== saved.pastes;
    saved = whole;
    saveText(sessionId, {
      text: whole.text,
      clientId: whole.clientId,
      attached: hasAttachments(whole),
      newChatIn: newChatIn(),
    });
    if (attachmentsChanged) await saveAttachments(sessionId, whole);
  }

  function edit(change: Partial<Draft>): void {
    set({ ...draft, ...change, clientId: undefined });
  }

  function attaching(work: Promise<unknown>): void {
    arriving.add(work);
    void work.finally(() => arriving.delete(work));
  }

  function restore(found: Attachments | undefined): void {
    if (!found) onAttachmentsLost();
    set({ ...draft, ...found });
  }

  if (attached) attaching(loadAttachments(source).then(restore, onAttachmentsLost));

  return {
    current: () => draft,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    edit,
    append: (text) => edit({ text: withParagraph(draft.text, text) }),
    addPaste(text) {
      const taken = [...unconfirmed, draft].flatMap(({ pastes }) => pastes.map(({ number }) => number));
      const paste = { number: Math.max(0, ...taken) + 1, text };
      edit({ pastes: [...draft.pastes, paste] });
      return paste;
    },
    attaching,
    async send(deliver) {
      if (arriving.size > 0) await Promise.all(arriving);
      if (isBlank(draft)) return;
      const message = { ...draft, clientId: draft.clientId ?? randomId() };
      unconfirmed = [...unconfirmed, message];
      set(EMPTY_DRAFT);
      const delivery = deliveries.then(() => deliver(message));
      deliveries = delivery.catch(() => {});
      let returned: Draft = message;
      try {
        await delivery;
        returned = EMPTY_DRAFT;
      } finally {
        unconfirmed = unconfirmed.filter((each) => each !== message);
        set(joinDrafts(returned, draft));
      }
    },
  };
}
