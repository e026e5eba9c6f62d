/** From what the user sends to what the model gets: the catalog's stand-in, cues and references. */
import type {
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  ExtensionContext,
  InputEvent,
  InputEventResult,
  MessageEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { Bridge } from "./bridge.ts";
import { carryOut } from "./commands.ts";
import { giveBack, tell } from "./notice.ts";
import { NOTE } from "./transcript.ts";

/** Pi's catalog inside a finished system prompt. */
const CATALOG = /<skills>\n(?:(?!<\/skills>).)*?<available_skills>.*?<\/skills>/s;

function joined(...parts: (string | null)[]): string {
  return parts.filter((part) => part).join("\n\n");
}

export class Prompts {
  readonly #bridge: Bridge;
  /** The cue for the prompt that is about to start a run. */
  #note: string | null = null;
  /** What the user sent during a run. It is routed when Pi delivers it, as until then it can be withdrawn. */
  #queued: string[] = [];
  /** Whether the next user message is a prompt that `onInput` has routed. */
  #isRouted = false;

  constructor(bridge: Bridge) {
    this.#bridge = bridge;
  }

  async onInput(event: InputEvent, ctx: ExtensionContext): Promise<InputEventResult | undefined> {
    const bridge = this.#bridge;
    if (!event.streamingBehavior) {
      this.#note = null;
      bridge.departing = [];
    }
    if (event.source === "extension") return undefined;
    await bridge.follow(ctx);

    // `/tree` and `/fork` put an earlier message in the editor, frame and all.
    const typed = bridge.addon.withoutFrame(event.text) ?? event.text;
    const prompt = await carryOut(bridge, typed, ctx);
    if (prompt === undefined) return { action: "handled" };
    if (this.#isTemplateCall(prompt) && bridge.addon.hasReferences(prompt)) {
      return refuse(ctx, typed, event, "A prompt template's arguments cannot hold [[skill:…]] references.");
    }
    if (event.streamingBehavior) return this.#queue(ctx, typed, event, prompt);

    await bridge.indexed;
    bridge.catchUp(ctx);
    if (!ctx.hasPendingMessages()) this.#queued = [];
    const { refusal, note, attachment } = bridge.chat.onPrompt(prompt);
    if (refusal) return refuse(ctx, typed, event, refusal);
    this.#note = note;
    const text = joined(prompt, attachment);
    bridge.departing = note ? [text, note] : [text];
    bridge.expected.add(...bridge.departing);
    return { action: "transform", text };
  }

  async onRunStart(event: BeforeAgentStartEvent, ctx: ExtensionContext): Promise<BeforeAgentStartEventResult> {
    const note = this.#note;
    this.#note = null;
    this.#isRouted = event.messageType === "user" && this.#bridge.departing.length > 0;
    await this.#bridge.follow(ctx);
    // Without our loading tool, Pi's own catalog is the model's only way to a skill.
    if (!this.#bridge.tools.areWithheld()) replaceCatalog(event, this.#bridge.chat.systemPrompt());
    return note ? { message: { customType: NOTE, content: note, display: this.#bridge.chat.showsCues() } } : {};
  }

  async onMessage({ message }: MessageEndEvent, ctx: ExtensionContext): Promise<Partial<MessageEndEvent> | undefined> {
    if (message.role !== "user" || typeof message.content === "string") return;
    const isRouted = this.#isRouted;
    this.#isRouted = false;
    const [first, ...rest] = message.content;
    if (isRouted || first?.type !== "text") return;
    const prompt = this.#dequeue(first.text);
    if (prompt === undefined) return;

    await this.#bridge.indexed;
    this.#bridge.catchUp(ctx);
    const { refusal, note, attachment } = this.#bridge.chat.onPrompt(prompt);
    if (refusal) tell(ctx, refusal, "error");
    const text = joined(first.text, note, attachment);
    this.#bridge.expected.add(text);
    return { message: { ...message, content: [{ ...first, text }, ...rest] } };
  }

  #queue(ctx: ExtensionContext, typed: string, event: InputEvent, prompt: string): InputEventResult {
    const refusal = this.#bridge.chat.checkPrompt(prompt);
    if (refusal) return refuse(ctx, typed, event, refusal);
    this.#queued.push(prompt);
    return { action: "transform", text: prompt };
  }

  /** The user's own words in a delivered message, to which Pi or another extension may have added. */
  #dequeue(text: string): string | undefined {
    const exact = this.#queued.indexOf(text);
    const at = exact >= 0 ? exact : this.#queued.findIndex((prompt) => text.includes(prompt));
    return at >= 0 ? this.#queued.splice(at, 1)[0] : undefined;
  }

  #isTemplateCall(text: string): boolean {
    const name = /^\/(\S+)/.exec(text)?.[1];
    if (name === undefined) return false;
    return this.#bridge.pi.getCommands().some((command) => command.source === "prompt" && command.name === name);
  }
}

function refuse(ctx: ExtensionContext, text: string, { images }: InputEvent, reason: string): InputEventResult {
  giveBack(ctx, text, images?.length ? `${reason} Attach the images again when you resend it.` : reason);
  return { action: "handled" };
}

function replaceCatalog({ systemPromptOptions: options }: BeforeAgentStartEvent, stub: string): void {
  if (!stub) return;
  options.sections.skills = stub;
  // A subagent may inherit a finished prompt, and an earlier extension may have forced one.
  options.customPrompt &&= options.customPrompt.replace(CATALOG, "");
  options.forceSystemPrompt &&= options.forceSystemPrompt.replace(CATALOG, () => `<skills>\n${stub}\n</skills>`);
}
