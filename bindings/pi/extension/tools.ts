/** Our tools as Pi's, and the hooks around every tool's calls. */
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolDefinition,
  ToolLoadout,
  ToolLoadoutChanges,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import type { Call, Chat, ToolSpec } from "./addon.ts";
import type { Expected } from "./expected.ts";
import { keepOriginal, keptIds, keptOriginal, textOf } from "./transcript.ts";

const SKILL_TOOLS = ["skill", "skill_search"];
const RETRIEVE_TOOL = "token_retrieve";
const SEARCH_TOOL = "token_tool_search";
/** Pi's working tools, which the token saver never hides. */
const CORE_TOOLS = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"];

export class Tools {
  readonly #pi: ExtensionAPI;
  readonly #chat: Chat;
  readonly #expected: Expected;
  #declared: ToolSpec[] = [];
  #keptIds = new Set<string>();

  constructor(pi: ExtensionAPI, chat: Chat, expected: Expected) {
    this.#pi = pi;
    this.#chat = chat;
    this.#expected = expected;
  }

  /** Takes up the originals of the transcript's present branch. */
  resume(ctx: ExtensionContext): void {
    this.#keptIds = keptIds(ctx);
  }

  /** Registers the conversation's new tools. Pi cannot unregister one, so those that are gone are hidden. */
  declare(): void {
    const [names, old] = [this.#chat.toolNames(), this.#declared];
    if (names.join() === old.map(({ name }) => name).join()) return;
    this.#declared = this.#chat.tools();
    for (const tool of old) if (!names.includes(tool.name)) this.#register(tool, "hidden");
    // A script's results never reach the model, so a script must not be able to "load" a skill.
    for (const tool of this.#declared)
      if (!old.some(({ name }) => name === tool.name)) this.#register(tool, "model-only");
  }

  /** Whether the user or another extension keeps the skill tools from the model, as `--tools read,bash` does. */
  areWithheld(): boolean {
    const active = this.#pi.getActiveTools();
    return this.#declared.some(({ name }) => SKILL_TOOLS.includes(name) && !active.includes(name));
  }

  onCall(event: ToolCallEvent): ToolCallEventResult | undefined {
    const reason = this.#chat.beforeTool(callOf(event));
    return reason === null ? undefined : { block: true, reason };
  }

  onResult(event: ToolResultEvent): ToolResultEventResult | undefined {
    const { content, isError, structuredContent } = event;
    const [text, media] = [textOf(content), content.filter((part) => part.type !== "text")];
    const output = { text, isError, hasMedia: media.length > 0, untruncated: untruncated(event, text) };
    const call = callOf(event);
    const smaller = this.#chat.afterTool(call, output);
    if (!call.nested && !this.#declared.some(({ name }) => name === call.name))
      this.#expected.add(smaller?.text ?? text);
    // Nothing may be dropped that the model cannot get back.
    if (!smaller || !this.#pi.getActiveTools().includes(RETRIEVE_TOOL)) return undefined;
    if (smaller.id !== undefined && !this.#keptIds.has(smaller.id)) {
      keepOriginal(this.#pi, { id: smaller.id, text: smaller.original ?? text });
      this.#keptIds.add(smaller.id);
    }
    return { content: [{ type: "text", text: smaller.text }, ...media], structuredContent };
  }

  /** Lowers, in place, each of the effort `fields` that a provider's request has, if the saver says so. */
  lowerEffort(payload: unknown, fields: string[][]): void {
    for (const path of fields) {
      const parent = path.slice(0, -1).reduce((value, key) => (isRecord(value) ? value[key] : undefined), payload);
      const key = path.at(-1) ?? "";
      if (!isRecord(parent)) continue;
      const present = parent[key];
      if (typeof present === "string" || typeof present === "number")
        parent[key] = this.#chat.lowerEffort(present) ?? present;
    }
  }

  #register({ name, description, parameters }: ToolSpec, exposure: ToolDefinition["exposure"]): void {
    this.#pi.registerTool({
      name,
      label: name,
      description,
      parameters,
      exposure,
      annotations: { readOnlyHint: true, openWorldHint: false },
      prepareLoadout: name === SEARCH_TOOL ? (loadout) => this.#loadout(loadout) : undefined,
      execute: async (_id, input, _signal, _onUpdate, ctx) => {
        const call = { name, input: JSON.stringify(input) };
        const missing = this.#chat.missingOriginal(call);
        const original = missing && keptOriginal(ctx, missing);
        if (original) this.#chat.restoreOriginal(original);
        const { text, isError } = this.#chat.callTool(call);
        this.#expected.add(text);
        return { content: [{ type: "text", text }], details: undefined, isError };
      },
    });
  }

  /** Only `direct` tools are ours to hide: Pi has its own ways with the rest. */
  #loadout(loadout: ToolLoadout): ToolLoadoutChanges | undefined {
    const direct = loadout.declared.filter(({ name }) => loadout.getExposure(name) === "direct");
    const specs = direct.map(({ name, description, parameters }) => {
      // Pi leaves a hidden tool's guidelines out of the system prompt, so they must come with its schema.
      const guidelines = CORE_TOOLS.includes(name) ? [] : loadout.getPromptGuidelines(name);
      return { name, description: [description, ...guidelines].join("\n"), parameters };
    });
    const changes = this.#chat.loadout(JSON.stringify(specs), CORE_TOOLS);
    return changes ? { hiddenDeclarations: changes.hidden, descriptions: changes.descriptions } : undefined;
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function callOf({ toolName, input, parentToolCallId }: ToolCallEvent | ToolResultEvent): Call {
  return { name: toolName, input: JSON.stringify(input), nested: parentToolCallId !== undefined };
}

/** The fuller output of a command that Pi cut to its tail, unless an extension has since changed what is `shown`. */
function untruncated({ details, structuredContent: whole }: ToolResultEvent, shown: string): string | undefined {
  const tail = isRecord(details) && isRecord(details.truncation) ? details.truncation.content : undefined;
  if (typeof tail !== "string" || !shown.startsWith(tail)) return undefined;
  if (!isRecord(whole) || typeof whole.output !== "string") return undefined;
  return whole.full_output_path ? `${whole.output}\n[Full output: ${whole.full_output_path}]` : whole.output;
}
