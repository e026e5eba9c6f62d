/** OpenCode's sessions as conversations of `skillctl serve`. */
import { type Reply, type Skillctl, startSkillctl } from "./skillctl.ts";
import type { Client, Config, Message, Rule } from "./types.ts";

export interface Session {
  agent: string;
  /** Our text for the system prompt. An agent that is denied our search has none, and keeps OpenCode's own list. */
  stub?: string;
  ask(event: string, fields?: object): Promise<Reply>;
  /** The parts that the latest request had. If the next does not start with them, the model has lost some. */
  sent?: string;
  isCompacting?: boolean;
  /** The note after a compaction, by the id of the message that it follows. */
  notes: Map<string, string>;
}

export class Sessions {
  readonly byId = new Map<string, Session>();
  /** OpenCode's settings, with what other plugins have added to them. */
  config: Config = {};
  /** Whether the saver was on when OpenCode started, which is the only time that it takes a plugin's tools. */
  hasRetrieveTool = false;
  /** Agents may be denied different skills, so there is one process for each set of permissions. Usually that is one. */
  readonly #processes = new Map<string, Skillctl>();
  readonly #client: Client;
  readonly #folder: string;

  constructor(client: Client, folder: string) {
    this.#client = client;
    this.#folder = folder;
  }

  /** The conversation of a message's session. It begins anew if the user has switched to another agent. */
  async of({ sessionID, agent }: Message["info"]): Promise<Session> {
    const known = this.byId.get(sessionID);
    if (known?.agent === agent) return known;
    const rules = (await this.#client.app.agents()).data?.find(({ name }) => name === agent)?.permission ?? [];
    const allows = (tool: string) => rulesFor(tool, rules).at(-1)?.action !== "deny";
    const skill = rulesFor("skill", rules).map(({ pattern, action }) => [pattern, action]);
    const permission = JSON.stringify({ skill: Object.fromEntries(skill) });
    const variables = {
      OPENCODE_PERMISSION: permission,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ skills: this.config.skills }),
    };
    const skillctl = this.#processes.get(permission) ?? startSkillctl(this.#folder, variables);
    this.#processes.set(permission, skillctl);
    const ask = async (event: string, fields = {}) => {
      const reply = await skillctl.ask({ conversation: sessionID, event, ...fields });
      for (const message of reply.diagnostics ?? []) this.warn(message);
      return reply;
    };
    // Nothing is cut that the model could not get back.
    const saver = allows("token_retrieve") && this.hasRetrieveTool ? undefined : false;
    const { system } = await ask("start", { saver });
    const session = { agent, ask, stub: allows("skill_search") ? system : undefined, notes: new Map() };
    this.byId.set(sessionID, session);
    return session;
  }

  warn(message: string): void {
    // `opencode run` has no screen to show a toast on.
    if (process.argv.includes("run")) console.error(message);
    this.#client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }

  close(): void {
    for (const skillctl of this.#processes.values()) skillctl.close();
  }
}

/** The rules about `tool`, weakest first, with only the last for each pattern. */
function rulesFor(tool: string, all: Rule[]): Rule[] {
  const rules = all.filter(({ permission: it }) => (it.endsWith("*") ? tool.startsWith(it.slice(0, -1)) : it === tool));
  return rules.filter((rule) => rule === rules.findLast(({ pattern }) => pattern === rule.pattern));
}

/** Tells the conversation what the model has, if that is not simply more than before, and adds the notes on that. */
export async function follow(session: Session, messages: Message[]): Promise<void> {
  const parts = messages.flatMap(({ parts }) => parts).filter((part) => !part.ignored && !part.state?.time?.compacted);
  const sent = parts.map(({ id }) => id).join();
  if (session.sent === undefined || !sent.startsWith(session.sent)) {
    const texts = parts.flatMap(({ type, text, callID: id, tool, state }): unknown[] => {
      if (state?.output !== undefined)
        return [{ id, tool, input: state.input, text: state.output, uncut: state.metadata?.uncut }];
      return type === "text" ? [text] : [];
    });
    const { note } = await session.ask("context", { messages: texts });
    const last = messages.findLast(({ info }) => info.role === "user");
    if (note && last) session.notes.set(last.info.id, note);
  }
  session.sent = sent;
  for (const message of messages) {
    const text = session.notes.get(message.info.id);
    if (text) message.parts = [...message.parts, { id: `${message.info.id}-note`, type: "text", text }];
  }
}
