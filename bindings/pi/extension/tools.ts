/** Our tools as Pi's, the check before every call, and which of Pi's tools are declared. */
import type {
  ExtensionAPI,
  ToolCallEvent,
  ToolCallEventResult,
  ToolDefinition,
  ToolLoadout,
  ToolLoadoutChanges,
} from "@earendil-works/pi-coding-agent";
import type { Chat, ToolSpec } from "./addon.ts";
import { withReloadAdvice } from "./notice.ts";
import { findOriginal } from "./originals.ts";

const SKILL_TOOLS = ["skill", "skill_search"];
const RELOAD_ADVICE = "If it was just written, ask the user to /reload.";
const SEARCH_TOOL = "token_tool_search";
/** Pi's working tools, which the token saver never hides. */
const CORE_TOOLS = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"];

export class Tools {
  readonly #pi: ExtensionAPI;
  readonly #chat: Chat;
  #declared: ToolSpec[] = [];

  constructor(pi: ExtensionAPI, chat: Chat) {
    this.#pi = pi;
    this.#chat = chat;
  }

  isOurs(tool: string): boolean {
    return this.#declared.some(({ name }) => name === tool);
  }

  /** Whether the token saver is on. */
  get hasSaver(): boolean {
    return this.isOurs(SEARCH_TOOL);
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

  onCall({ toolName, input, parentToolCallId }: ToolCallEvent): ToolCallEventResult | undefined {
    const call = { name: toolName, input: JSON.stringify(input), nested: parentToolCallId !== undefined };
    const reason = this.#chat.beforeTool(call);
    return reason === null ? undefined : { block: true, reason };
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
        const original = missing && findOriginal(ctx, missing);
        if (original) this.#chat.restoreOriginal(original);
        const { text, isError } = this.#chat.callTool(call);
        const answer = isError && name === "skill" ? withReloadAdvice(text, RELOAD_ADVICE) : text;
        return { content: [{ type: "text", text: answer }], details: undefined, isError };
      },
    });
  }

  /** Pi asks before each request. Only `direct` tools are ours to hide, as Pi has its own ways with the rest. */
  #loadout(loadout: ToolLoadout): ToolLoadoutChanges {
    const direct = loadout.declared.filter(({ name }) => loadout.getExposure(name) === "direct");
    const specs = direct.map(({ name, description, parameters }) => {
      // Pi leaves a hidden tool's guidelines out of the system prompt, so they must come with its schema.
      const guidelines = CORE_TOOLS.includes(name) ? [] : loadout.getPromptGuidelines(name);
      return { name, description: [description, ...guidelines].join("\n"), parameters };
    });
    const { hidden, descriptions } = this.#chat.loadout(JSON.stringify(specs), CORE_TOOLS);
    return { hiddenDeclarations: hidden, descriptions };
  }
}
