/** What we read from Pi's transcript, and what we keep in it. */
import {
  convertToLlm,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import type { Call, Message, Original } from "./addon.ts";

/** The type of the custom messages that carry our remarks to the model. */
export const NOTE = "skill-orchestrator:note";
const STATE_ENTRY = "skill-orchestrator:state";
const ORIGINAL_ENTRY = "skill-orchestrator:original";

type Content = string | readonly { type: string; text?: string }[];

export function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

/** The texts that the model has been given and still has. Its own words are no evidence of a skill. */
export function messagesInContext(ctx: ExtensionContext): (Message & { isAnswered: boolean })[] {
  const calls = new Map<string, Call>();
  const messages: Message[] = [];
  let answered = 0;
  for (const message of convertToLlm(ctx.sessionManager.buildSessionProjection().messages)) {
    if (message.role === "assistant") {
      answered = messages.length;
      for (const part of message.content) {
        if (part.type === "toolCall") calls.set(part.id, { name: part.name, input: JSON.stringify(part.arguments) });
      }
    } else if (message.role === "toolResult") {
      messages.push({ text: textOf(message.content), call: calls.get(message.toolCallId) });
    } else if (message.role === "user") {
      messages.push({ text: textOf(message.content) });
    }
  }
  return messages.map((message, at) => ({ ...message, isAnswered: at < answered }));
}

/** The data of our entries of one type, oldest first. Compaction leaves them be. */
function dataIn<T>(entries: SessionEntry[], type: string): T[] {
  return entries.flatMap((entry) => (entry.type === "custom" && entry.customType === type ? [entry.data as T] : []));
}

export function keepState(pi: ExtensionAPI, state: string): void {
  pi.appendEntry(STATE_ENTRY, JSON.parse(state));
}

export function keptState(ctx: ExtensionContext): string | undefined {
  return JSON.stringify(dataIn(ctx.sessionManager.getBranch(), STATE_ENTRY).at(-1));
}

export function keepOriginal(pi: ExtensionAPI, original: Original): void {
  pi.appendEntry(ORIGINAL_ENTRY, original);
}

/** The ids of the originals on this branch, which is all that a fork takes with it. */
export function keptIds(ctx: ExtensionContext): Set<string> {
  return new Set(dataIn<Original>(ctx.sessionManager.getBranch(), ORIGINAL_ENTRY).map(({ id }) => id));
}

/** An original from any branch, as the summary of one may quote its id. */
export function keptOriginal(ctx: ExtensionContext, id: string): string | undefined {
  return dataIn<Original>(ctx.sessionManager.getEntries(), ORIGINAL_ENTRY).find((original) => original.id === id)?.text;
}
