/** Keeps one conversation in step with one of Pi's sessions. */
import { homedir } from "node:os";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Addon, Chat, Message, Options } from "./addon.ts";
import { showEvents, statusOf } from "./display.ts";
import { Effort } from "./effort.ts";
import { reasonOf, warnOnce } from "./notice.ts";
import { shortenedIn } from "./originals.ts";
import { carriedBy, requestOf } from "./request.ts";
import { Tools } from "./tools.ts";
import { keepState, keptState, messagesInContext, textsSince } from "./transcript.ts";

/** The commands of Pi's terminal interface, which `getCommands` leaves out. No group may hide behind one. */
const PI_COMMANDS = `bug changelog clone compact copy export fork hotkeys import login logout model name new quit
  reload resume scoped-models session settings share thinking tree trust`.split(/\s+/);
const MAX_FAULTS_SHOWN = 5;

export class Bridge {
  readonly pi: ExtensionAPI;
  readonly addon: Addon;
  readonly chat: Chat;
  readonly tools: Tools;
  readonly effort: Effort;
  /** Settles when a prompt can be routed without a wait. */
  indexed: Promise<void> = Promise.resolve();
  /** The payload of the last request, unless the transcript has been rewritten since. */
  request: unknown;
  #options: Options;
  /** The last entry of the transcript that the conversation knows of. */
  #known: string | null = null;
  #keptState = "";
  #status = "";

  private constructor(pi: ExtensionAPI, addon: Addon, chat: Chat, options: Options) {
    this.pi = pi;
    this.addon = addon;
    this.chat = chat;
    this.#options = options;
    this.tools = new Tools(pi, chat);
    this.effort = new Effort(pi);
  }

  get isSaving(): boolean {
    return this.#options.hasTools && this.tools.hasSaver;
  }

  static async open(pi: ExtensionAPI, addon: Addon, ctx: ExtensionContext): Promise<Bridge> {
    const options = optionsOf(pi, ctx, true);
    const bridge = new Bridge(pi, addon, (await addon.open(options)).conversation(), options);
    bridge.tools.declare();
    if (!(await bridge.follow(ctx))) bridge.#start(ctx);
    bridge.resume(ctx);
    return bridge;
  }

  /** Reads the skills again if Pi now has others, or our tools were switched on or off. Says whether it did. */
  async follow(ctx: ExtensionContext): Promise<boolean> {
    const [old, options] = [this.#options, optionsOf(this.pi, ctx, !this.tools.areWithheld())];
    const isSame =
      options.skills.length === old.skills.length && options.skills.every((file, at) => file === old.skills[at]);
    if (isSame && options.hasTools === old.hasTools && options.isTrusted === old.isTrusted) return false;
    this.chat.moveTo(await this.addon.open(options));
    this.#options = options;
    this.#start(ctx);
    this.#recount(ctx);
    return true;
  }

  /** Takes up the state of the transcript's present branch. */
  resume(ctx: ExtensionContext): void {
    this.chat.settle();
    try {
      this.chat.resume(keptState(ctx));
    } catch (error) {
      warnOnce(ctx, `this session's group and switches were not restored: ${reasonOf(error)}`);
    }
    this.#keptState = this.chat.save();
    this.request = undefined;
    this.#recount(ctx);
  }

  /** Makes sure that the conversation knows what the model has. */
  catchUp(ctx: ExtensionContext): void {
    const added = textsSince(ctx, this.#known);
    this.#known = ctx.sessionManager.getLeafId();
    if (!added || !this.chat.confirm(added)) this.#recount(ctx);
  }

  /** Pi has compacted. Returns a line about the skills that the model has lost, if one should be sent now. */
  compacted(ctx: ExtensionContext, deliversNext: boolean): string | null {
    this.request = undefined;
    return this.chat.compacted(this.#readContext(ctx), deliversNext);
  }

  /**
   * Makes the conversation forget what the last request lacked, so that a pruned skill can be loaded again. It reads
   * the whole context, and so is done only when a skill is asked for or results may be retired.
   */
  checkRequest(ctx: ExtensionContext): void {
    if (this.request === undefined) return;
    const [messages, isCarried] = [messagesInContext(ctx), carriedBy(this.request)];
    const kept = messages.filter(({ text, isAnswered }) => !isAnswered || isCarried(text));
    if (kept.length < messages.length) this.chat.contextChanged(kept);
  }

  /** The model has begun an answer. */
  step(ctx: ExtensionContext): void {
    this.chat.settle();
    this.catchUp(ctx);
    this.effort.restore();
    this.chat.step(this.isSaving ? requestOf(ctx) : {});
  }

  /** Passes on to Pi whatever an event changed: the tools, the state, the footer and any warnings. */
  publish(ctx: ExtensionContext): void {
    const wasSaving = this.isSaving;
    if (this.#options.hasTools) this.tools.declare();
    // The saver has not seen what came while it was off.
    if (this.isSaving && !wasSaving) this.#recount(ctx);
    showEvents(ctx, this.chat.takeEvents());
    const state = this.chat.save();
    if (state !== this.#keptState) keepState(this.pi, state);
    this.#keptState = state;
    const status = ctx.hasUI ? statusOf(this.chat) : "";
    if (status !== this.#status) ctx.ui.setStatus("skill-orchestrator", status);
    this.#status = status;
    for (const diagnostic of this.chat.takeDiagnostics()) warnOnce(ctx, diagnostic);
  }

  #recount(ctx: ExtensionContext): void {
    this.chat.recount(this.#readContext(ctx));
  }

  /** What the model has. The saver is first given back the originals of those results that it has shortened. */
  #readContext(ctx: ExtensionContext): Message[] {
    this.#known = ctx.sessionManager.getLeafId();
    const messages = messagesInContext(ctx);
    if (this.isSaving) {
      const shortened = shortenedIn(ctx.sessionManager.getBranch());
      for (const { call } of messages) {
        const original = call?.id && shortened.get(call.id)?.original;
        if (original) this.chat.restoreOriginal(original);
      }
    }
    return messages;
  }

  #start(ctx: ExtensionContext): void {
    const snapshot = this.chat.snapshot();
    // A failure here shows again, as a diagnostic, when the index is used.
    if (this.#options.hasTools) this.indexed = snapshot.warm().catch(() => {});
    const faults = snapshot.faults();
    const more = faults.splice(MAX_FAULTS_SHOWN).length;
    if (more > 0) faults.push(`and ${more} more; /skill-doctor lists them`);
    if (faults.length > 0) warnOnce(ctx, faults.join("\n"));
  }
}

function optionsOf(pi: ExtensionAPI, ctx: ExtensionContext, hasTools: boolean): Options {
  const commands = pi.getCommands();
  const skills = commands.filter(({ source }) => source === "skill").map(({ sourceInfo }) => sourceInfo);
  return {
    skills: skills.map(({ path }) => path),
    projectSkills: skills.filter(({ scope }) => scope === "project").map(({ path }) => path),
    isTrusted: ctx.isProjectTrusted(),
    hostCommands: [...PI_COMMANDS, ...commands.filter(({ source }) => source !== "skill").map(({ name }) => name)],
    hasTools,
    userHome: homedir(),
    agentDir: getAgentDir(),
    cwd: ctx.cwd,
  };
}
