/**
 * Whether the conversation's idea of the context still holds. A recount reads the whole context, so it is made only
 * when the transcript has done something other than grow by the very texts that passed through us.
 */
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { textOf } from "./transcript.ts";

/** The kinds of entry that give the model no text. */
const SILENT = ["custom", "label", "model_change", "session_info", "thinking_level_change", "usage"];

export class Expected {
  /** The last entry that is accounted for. */
  #seen: string | null = null;
  #texts: string[] = [];

  /** The conversation has been told that the model is about to get `texts`. */
  add(...texts: string[]): void {
    this.#texts.push(...texts);
  }

  /** The conversation knows the transcript as it is now, and nothing beyond it. */
  reset(ctx: ExtensionContext): void {
    this.#seen = ctx.sessionManager.getLeafId();
    this.#texts = [];
  }

  /** Whether the transcript has grown by exactly the expected texts since the last reset, which this also is. */
  cameTrue(ctx: ExtensionContext): boolean {
    const [seen, texts, { sessionManager }] = [this.#seen, this.#texts, ctx];
    this.reset(ctx);
    for (let id = this.#seen; id !== seen; ) {
      const entry = id === null ? undefined : sessionManager.getEntry(id);
      if (!entry || !isAccountedFor(entry, texts)) return false;
      id = entry.parentId;
    }
    return texts.length === 0;
  }
}

/** Takes the entry's text, if it has one, out of `texts`. */
function isAccountedFor(entry: SessionEntry, texts: string[]): boolean {
  const take = (text: string) => texts.includes(text) && texts.splice(texts.indexOf(text), 1).length > 0;
  if (entry.type === "custom_message") return take(textOf(entry.content));
  if (entry.type === "context_edit") return entry.replacement !== null && take(textOf(entry.replacement.content));
  if (entry.type !== "message") return SILENT.includes(entry.type);
  const { message } = entry;
  if (message.role === "user" || message.role === "toolResult") return take(textOf(message.content));
  return message.role === "assistant" || message.role === "system";
}
