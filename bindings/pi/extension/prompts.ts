/** From what the user sends to what the model gets: cues, references, and news of a compaction. */
import type {
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  ExtensionContext,
  InputEvent,
  InputEventResult,
  MessageEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { Turn } from "./addon.ts";
import type { Bridge } from "./bridge.ts";
import { replaceCatalog } from "./catalog.ts";
import { carryOut } from "./commands.ts";
import { giveBack, tell } from "./notice.ts";
import { NOTE } from "./transcript.ts";

function joined(...parts: (string | null)[]): string {
  return parts.filter((part) => part).join("\n\n");
}

/** A routed prompt on its way to starting a run. */
interface Departure {
  prompt: string;
  /** What Pi was given for it, and what the model is to get. They differ once it has been routed again. */
  given: string;
  text: string;
  note: string | null;
  /** Whether skills have left the context since it was routed. */
  isStale: boolean;
}

export class Prompts {
  readonly #bridge: Bridge;
  #departure: Departure | undefined;
  /** What the user sent during a run. It is routed when Pi delivers it, as until then it can be withdrawn. */
  #queued: { prompt: string; steers: boolean }[] = [];
  /** The line about lost skills that waits for the next prompt. */
  #news: string | null = null;

  constructor(bridge: Bridge) {
    this.#bridge = bridge;
  }

  async onInput(event: InputEvent, ctx: ExtensionContext): Promise<InputEventResult | undefined> {
    const bridge = this.#bridge;
    if (!event.streamingBehavior) {
      this.#departure = undefined;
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
    if (!ctx.hasPendingMessages()) this.#queued = [];
    const turn = this.#route(prompt, ctx);
    if (turn.refusal) return refuse(ctx, typed, event, turn.refusal);
    return { action: "transform", text: this.#depart(prompt, turn).text };
  }

  /** Tells the model which skills it lost. Only if a request follows anyway may that steer, or it would cause one. */
  onCompaction(ctx: ExtensionContext, requestFollows: boolean): void {
    const content = this.#bridge.recountAfresh(ctx);
    if (!content) return;
    if (this.#departure) this.#departure.isStale = true;
    // Behind a message that is already steering, it would come a request late, when that may have made it false.
    if (requestFollows && ctx.hasPendingMessages() && this.#queued.some(({ steers }) => steers)) this.#news = content;
    else
      this.#bridge.pi.sendMessage(
        { customType: NOTE, content, display: false },
        requestFollows ? {} : { triggerTurn: false },
      );
  }

  async onRunStart(event: BeforeAgentStartEvent, ctx: ExtensionContext): Promise<BeforeAgentStartEventResult> {
    const bridge = this.#bridge;
    await bridge.follow(ctx);
    if (event.messageType !== "user") this.#departure = undefined;
    const earlier = this.#departure;
    // Its attachment may say that the model has a skill.
    if (earlier?.isStale && earlier.text !== earlier.prompt) {
      bridge.departing = [];
      this.#depart(earlier.prompt, this.#route(earlier.prompt, ctx)).given = earlier.given;
    }
    // Without our loading tool, Pi's own catalog is the model's only way to a skill.
    if (!bridge.tools.areWithheld()) replaceCatalog(event, bridge.chat.systemPrompt());
    const content = this.#departure?.note;
    return content ? { message: { customType: NOTE, content, display: bridge.chat.showsCues() } } : {};
  }

  async onMessage({ message }: MessageEndEvent, ctx: ExtensionContext): Promise<Partial<MessageEndEvent> | undefined> {
    if (message.role !== "user" || typeof message.content === "string") return;
    const [departure, [first, ...rest]] = [this.#departure, message.content];
    this.#departure = undefined;
    if (first?.type !== "text") return;
    const text = departure
      ? first.text.replace(departure.given, () => departure.text)
      : await this.#deliver(first.text, ctx);
    return text === first.text ? undefined : { message: { ...message, content: [{ ...first, text }, ...rest] } };
  }

  #route(prompt: string, ctx: ExtensionContext): Turn {
    const bridge = this.#bridge;
    bridge.catchUp(ctx);
    if (bridge.addon.hasReferences(prompt)) bridge.checkRequest(ctx);
    const turn = bridge.chat.onPrompt(prompt);
    if (turn.refusal) return turn;
    const note = joined(this.#news, turn.note);
    this.#news = null;
    return { ...turn, note };
  }

  #depart(prompt: string, { note, attachment }: Turn): Departure {
    const text = joined(prompt, attachment);
    this.#bridge.departing = note ? [text, note] : [text];
    this.#bridge.expected.add(...this.#bridge.departing);
    this.#departure = { prompt, given: text, text, note, isStale: false };
    return this.#departure;
  }

  /** What the model gets for a message that Pi delivers during a run. */
  async #deliver(message: string, ctx: ExtensionContext): Promise<string> {
    const prompt = this.#dequeue(message);
    if (prompt === undefined) return message;
    await this.#bridge.indexed;
    const { refusal, note, attachment } = this.#route(prompt, ctx);
    if (refusal) tell(ctx, refusal, "error");
    const text = joined(message, note, attachment);
    this.#bridge.expected.add(text);
    return text;
  }

  #queue(ctx: ExtensionContext, typed: string, event: InputEvent, prompt: string): InputEventResult {
    const refusal = this.#bridge.chat.checkPrompt(prompt);
    if (refusal) return refuse(ctx, typed, event, refusal);
    this.#queued.push({ prompt, steers: event.streamingBehavior === "steer" });
    return { action: "transform", text: prompt };
  }

  /** The user's own words in a delivered message, to which Pi or another extension may have added. */
  #dequeue(text: string): string | undefined {
    const exact = this.#queued.findIndex(({ prompt }) => prompt === text);
    const at = exact >= 0 ? exact : this.#queued.findIndex(({ prompt }) => text.includes(prompt));
    return at >= 0 ? this.#queued.splice(at, 1)[0]?.prompt : undefined;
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
