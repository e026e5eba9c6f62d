/** What we read from Pi's transcript, and what we keep in it. */
import {
  convertToLlm,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import type { Call, Message } from "./addon.ts";

/** The type of the custom messages that carry our remarks to the model. */
export const NOTE = "skill-orchestrator:note";
const STATE_ENTRY = "skill-orchestrator:state";
/** The kinds of entry that give the model no text. */
const SILENT = ["custom", "label", "model_change", "session_info", "thinking_level_change", "usage"];

type Content = string | readonly { type: string; text?: string }[];

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

export function hasMedia(content: Content): boolean {
  return typeof content !== "string" && content.some((part) => part.type !== "text");
}

/** The texts that the model has been given and still has. Its own words are no evidence of a skill. */
export function messagesInContext(ctx: ExtensionContext): (Message & { isAnswered: boolean })[] {
  const calls = new Map<string, Call>();
  const messages: Message[] = [];
  let answered = 0;
  for (const { sourceEntry, messages: projected } of ctx.sessionManager.buildSessionProjection().entries) {
    for (const message of convertToLlm(projected)) {
      if (message.role === "assistant") {
        answered = messages.length;
        for (const part of message.content) {
          if (part.type === "toolCall") calls.set(part.id, { name: part.name, input: JSON.stringify(part.arguments) });
        }
      } else if (message.role === "toolResult") {
        // A result with no id is never retired, and the saver could not give an image back.
        const [call, id] = [calls.get(message.toolCallId), hasMedia(message.content) ? undefined : sourceEntry.id];
        messages.push({ text: textOf(message.content), call: call && { ...call, id } });
      } else if (message.role === "user") {
        messages.push({ text: textOf(message.content) });
      }
    }
  }
  return messages.map((message, at) => ({ ...message, isAnswered: at < answered }));
}

/** The texts that the model has been given after the entry `since`, unless the transcript has done more than grow. */
export function textsSince({ sessionManager }: ExtensionContext, since: string | null): string[] | undefined {
  const texts: string[] = [];
  for (let id = sessionManager.getLeafId(); id !== since; ) {
    const entry = id === null ? undefined : sessionManager.getEntry(id);
    const added = entry && textsOf(entry);
    if (!entry || !added) return undefined;
    texts.push(...added);
    id = entry.parentId;
  }
  return texts;
}

function textsOf(entry: SessionEntry): string[] | undefined {
  if (entry.type === "custom_message") return [textOf(entry.content)];
  if (entry.type === "context_edit") return entry.replacement ? [textOf(entry.replacement.content)] : undefined;
  if (entry.type !== "message") return SILENT.includes(entry.type) ? [] : undefined;
  const { message } = entry;
  if (message.role === "user" || message.role === "toolResult") return [textOf(message.content)];
  return message.role === "assistant" || message.role === "system" ? [] : undefined;
}

/** The data of our entries of one type, oldest first. Compaction leaves them be. */
export function dataIn<T>(entries: SessionEntry[], type: string): T[] {
  return entries.flatMap((entry) => (entry.type === "custom" && entry.customType === type ? [entry.data as T] : []));
}

export function keepState(pi: ExtensionAPI, state: string): void {
  pi.appendEntry(STATE_ENTRY, JSON.parse(state));
}

export function keptState(ctx: ExtensionContext): string | undefined {
  return JSON.stringify(dataIn(ctx.sessionManager.getBranch(), STATE_ENTRY).at(-1));
}
