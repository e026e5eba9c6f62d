/** The plugin for OpenCode. It passes OpenCode's events to `skillctl serve`, which makes every decision. */
import { follow, Sessions } from "./sessions.ts";
import { startSkillctl } from "./skillctl.ts";
import type { Client, Hooks } from "./types.ts";

/** One entry of OpenCode's list of skills in the system prompt. */
const LISTED_SKILL = /^ *<skill>\n *<name>(.*?)<\/name>\n.*?<\/skill>\n/gms;

async function server({ client, directory }: { client: Client; directory: string }): Promise<Hooks> {
  const sessions = new Sessions(client, directory);
  const probe = startSkillctl(directory);
  // OpenCode gives a plugin no way to hide tools, so there would be none for the saver's tool search to find.
  const tools = (await probe.ask({ event: "start" })).tools?.filter(({ name }) => name !== "token_tool_search");
  probe.close();
  if (!tools) {
    let hasTold = false;
    return {
      async "chat.message"() {
        if (!hasTold) sessions.warn("skill-orchestrator is idle: skillctl is not on the PATH, or is too old.");
        hasTold = true;
      },
    };
  }
  sessions.hasRetrieveTool = tools.some(({ name }) => name === "token_retrieve");
  /** The answers to calls of our tools, by call. They come with the check that precedes the call. */
  const answers = new Map<string, string>();
  /** What the user typed after a `/command`, by session. The message itself then holds the command's expanded text. */
  const commandTasks = new Map<string, string>();
  const execute = async (_args: unknown, { callID }: { callID: string }) => answers.get(callID) ?? "Go on without it.";

  return {
    tool: Object.fromEntries(tools.map((it) => [it.name, { ...it, args: it.parameters.properties, execute }])),
    async "tool.definition"({ toolID }, definition) {
      // OpenCode would make every parameter required, and tells the model that only listed skills can be loaded.
      definition.jsonSchema = tools.find(({ name }) => name === toolID)?.parameters ?? definition.jsonSchema;
      if (toolID === "skill") definition.description += "A name from skill_search or from a hint works too.";
    },
    async config(config) {
      sessions.config = config;
    },
    dispose: async () => sessions.close(),
    async event({ event }) {
      // The user has undone some messages. The next request shows what is left.
      const session = event.type === "message.removed" && sessions.byId.get(event.properties.sessionID ?? "");
      if (session) await follow(session, []).then(() => delete session.sent);
    },
    async "command.execute.before"({ sessionID, arguments: task }) {
      commandTasks.set(sessionID, task);
    },
    async "chat.message"(_input, { message, parts }) {
      const session = await sessions.of(message);
      const task = commandTasks.get(message.sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      // A command may have been a skill's, which only the text that it put in the context shows.
      if (commandTasks.delete(message.sessionID)) delete session.sent;
      const isSubagent = Boolean((await client.session.get({ path: { id: message.sessionID } })).data?.parentID);
      const turn = await session.ask(isSubagent ? "task" : "prompt", { text: task ?? typed.join("\n") });
      if (turn.refusal) {
        sessions.warn(turn.refusal);
        throw new Error(turn.refusal);
      }
      const text = [turn.note, turn.attachment].filter(Boolean).join("\n\n");
      // OpenCode sorts parts by id, and this one must come last.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}z`;
      const place = { id, sessionID: message.sessionID, messageID: message.id };
      if (text) parts.push({ ...place, type: "text", text, synthetic: true });
    },
    async "experimental.session.compacting"({ sessionID }) {
      const session = sessions.byId.get(sessionID);
      if (session) session.isCompacting = true;
    },
    async "experimental.chat.messages.transform"(_input, { messages }) {
      const session = sessions.byId.get(messages[0]?.info.sessionID ?? "");
      if (!session) return;
      // These messages go to the summariser, and are not the model's context.
      if (session.isCompacting) return void delete session.isCompacting;
      await follow(session, messages);
      await session.ask("step");
    },
    async "experimental.chat.system.transform"({ sessionID = "" }, { system }) {
      const [session, at] = [sessions.byId.get(sessionID), system.findIndex((it) => it.includes("<available_skills>"))];
      const prompt = system[at];
      if (!session?.stub || !prompt) return;
      const names = [...prompt.matchAll(LISTED_SKILL)].map(([, name]) => name);
      const hidden = new Set((await session.ask("listing", { names })).hidden);
      system[at] = `${prompt.replace(LISTED_SKILL, (entry, name) => (hidden.has(name) ? "" : entry))}\n${session.stub}`;
    },
    async "tool.execute.before"({ sessionID, callID: id, tool }, { args: input }) {
      const reply = await sessions.byId.get(sessionID)?.ask("call", { id, tool, input });
      if (reply?.block) throw new Error(reply.block);
      if (reply?.output) answers.set(id, reply.output);
    },
    async "tool.execute.after"({ sessionID, callID: id, tool, args: input }, result) {
      // An MCP tool's result has parts in place of an output, and is left alone.
      if (answers.delete(id) || typeof result?.output !== "string") return;
      const { output, metadata, attachments } = result;
      const facts = { is_error: Boolean(metadata?.exit), has_media: Boolean(attachments?.length) };
      const reply = await sessions.byId.get(sessionID)?.ask("result", { id, tool, input, output, ...facts });
      if (reply?.text) Object.assign(result, { output: reply.text, metadata: { ...metadata, uncut: output } });
      if (reply?.note) result.output += `\n\n${reply.note}`;
    },
  };
}

export default { id: "skill-orchestrator", server };
