/** From what the user sends to what the model gets: cues, references, and news of a compaction. */
import type {
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  ExtensionContext,
  InputEvent,
  InputEventResult,
  MessageEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { Routed } from "./addon.ts";
import type { Bridge } from "./bridge.ts";
import { replaceCatalog } from "./catalog.ts";
import { carryOut } from "./commands.ts";
import { directiveLine, displayOfNote, printable } from "./display.ts";
import { giveBack, tell } from "./notice.ts";
import { NOTE } from "./transcript.ts";
import { endWelcome } from "./welcome.ts";

export async function onInput(
  bridge: Bridge,
  event: InputEvent,
  ctx: ExtensionContext,
): Promise<InputEventResult | undefined> {
  if (!event.streamingBehavior) bridge.chat.settle();
  if (event.source === "extension") return undefined;
  endWelcome(ctx);
  await bridge.follow(ctx);

  // `/tree` and `/fork` put an earlier message in the editor, frame and all.
  const typed = bridge.addon.withoutFrame(event.text) ?? event.text;
  const prompt = await carryOut(bridge, typed, ctx);
  if (prompt === undefined) return { action: "handled" };
  const routed = await route(bridge, prompt, event, ctx);
  if (routed.refusal === undefined) return { action: "transform", text: routed.text };
  giveBack(
    ctx,
    typed,
    event.images?.length ? `${routed.refusal} Attach the images again when you resend it.` : routed.refusal,
  );
  return { action: "handled" };
}

export async function onRunStart(
  bridge: Bridge,
  event: BeforeAgentStartEvent,
  ctx: ExtensionContext,
): Promise<BeforeAgentStartEventResult> {
  await bridge.follow(ctx);
  if (event.messageType !== "user") bridge.chat.settle();
  // Without our loading tool, Pi's own catalog is the model's only way to a skill.
  if (!bridge.tools.areWithheld()) replaceCatalog(event, bridge.chat.systemPrompt());
  const content = bridge.chat.note();
  return content ? { message: { customType: NOTE, content, ...displayOfNote(bridge.chat) } } : {};
}

export async function onMessage(
  bridge: Bridge,
  { message }: MessageEndEvent,
  ctx: ExtensionContext,
): Promise<Partial<MessageEndEvent> | undefined> {
  if (message.role !== "user" || typeof message.content === "string") return;
  const [first, ...rest] = message.content;
  if (first?.type !== "text") return;
  const isRoutedNow = bridge.chat.willRoute(first.text);
  if (isRoutedNow) await prepareToRoute(bridge, first.text, ctx);
  const { text = first.text, refusal } = bridge.chat.deliver(first.text);
  if (refusal) tell(ctx, refusal, "error");
  // A message that joins a run carries its cue inside itself, so there is no note to show.
  const directive = isRoutedNow && !refusal && ctx.mode === "tui" && directiveLine(bridge.chat);
  if (directive) tell(ctx, printable(directive));
  return text === first.text ? undefined : { message: { ...message, content: [{ ...first, text }, ...rest] } };
}

/** Tells the model which skills it lost. That may steer only if a request follows anyway, or it would cause one. */
export function onCompaction(bridge: Bridge, ctx: ExtensionContext, requestFollows: boolean): void {
  const content = bridge.compacted(ctx, requestFollows && ctx.hasPendingMessages());
  if (!content) return;
  bridge.pi.sendMessage({ customType: NOTE, content, display: false }, requestFollows ? {} : { triggerTurn: false });
}

async function route(
  bridge: Bridge,
  prompt: string,
  { streamingBehavior }: InputEvent,
  ctx: ExtensionContext,
): Promise<Routed> {
  if (isTemplateCall(bridge, prompt) && bridge.addon.hasReferences(prompt)) {
    return { refusal: "A prompt template's arguments cannot hold [[skill:…]] references." };
  }
  if (streamingBehavior) return bridge.chat.queue(prompt, streamingBehavior === "steer");
  await prepareToRoute(bridge, prompt, ctx);
  if (!ctx.hasPendingMessages()) bridge.chat.clearQueue();
  return bridge.chat.send(prompt);
}

async function prepareToRoute(bridge: Bridge, prompt: string, ctx: ExtensionContext): Promise<void> {
  await bridge.indexed;
  bridge.catchUp(ctx);
  if (bridge.addon.hasReferences(prompt)) bridge.checkRequest(ctx);
}

function isTemplateCall({ pi }: Bridge, text: string): boolean {
  const name = /^\/(\S+)/.exec(text)?.[1];
  return name !== undefined && pi.getCommands().some((command) => command.source === "prompt" && command.name === name);
}
