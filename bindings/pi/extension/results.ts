/**
 * Tool results on their way to the model. We take them up when their turn ends, because only then has every other
 * extension had them, whatever the order of loading. For the same reason we never use the fuller output that Pi keeps
 * of a long command: no filter has seen it.
 */
import {
  type ExtensionContext,
  SettingsManager,
  type TurnEndEvent,
  type TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import type { Replacement } from "./addon.ts";
import type { Bridge } from "./bridge.ts";
import { editsFor } from "./originals.ts";
import { requestOf } from "./request.ts";
import { hasMedia, textOf } from "./transcript.ts";

/** Shortens the results of a turn or, if the turn ends a run, retires old ones. */
export function onTurnEnd(bridge: Bridge, event: TurnEndEvent, ctx: ExtensionContext): TurnEndEventResult | undefined {
  bridge.chat.setActiveTools(bridge.pi.getActiveTools());
  const replacements = event.toolResults.length > 0 ? cut(bridge, event) : retire(bridge, event, ctx);
  if (replacements.length === 0) return undefined;
  return { entries: [...event.entries, ...editsFor(replacements)] };
}

function cut(bridge: Bridge, { message: answer, context, toolResultEntryIds }: TurnEndEvent): Replacement[] {
  const calls = answer.role === "assistant" ? answer.content.filter((part) => part.type === "toolCall") : [];
  // Unlike the event's own results, these have the edits that earlier extensions made at this turn's end.
  const entries = context.contextEntries.filter(({ sourceEntry }) => toolResultEntryIds.includes(sourceEntry.id));
  return entries.flatMap(({ sourceEntry: { id }, messages: [result] }) => {
    if (result?.role !== "toolResult" || bridge.tools.isOurs(result.toolName)) return [];
    const input = JSON.stringify(calls.find((call) => call.id === result.toolCallId)?.arguments ?? {});
    const output = { text: textOf(result.content), isError: result.isError, hasMedia: hasMedia(result.content) };
    const text = bridge.chat.afterTool({ id, name: result.toolName, input }, output);
    return text === null ? [] : [{ id, text }];
  });
}

/** This is the last moment to edit before Pi decides whether to compact, so retiring can make that needless. */
function retire(bridge: Bridge, event: TurnEndEvent, ctx: ExtensionContext): Replacement[] {
  const endsRun = event.outcome === "completed" && !event.continue && !ctx.hasPendingMessages();
  const isBeingEdited = event.entries.some(({ type }) => type === "context_edit" || type === "compaction");
  if (!bridge.isSaving || !endsRun || isBeingEdited) return [];
  bridge.catchUp(ctx);
  // A result that another extension changes in each request is not ours to summarise or to give back.
  bridge.checkRequest(ctx);
  return bridge.chat.retire({ ...requestOf(ctx), context_limit: compactionLimit(bridge, ctx) });
}

/** The size of context past which Pi compacts, if it does. */
function compactionLimit({ pi }: Bridge, { model }: ExtensionContext): number | null {
  const { enabled, reserveTokens } = SettingsManager.inMemory(pi.getSettings()).getCompactionSettings(model);
  return enabled && model && model.contextWindow > reserveTokens ? model.contextWindow - reserveTokens : null;
}
