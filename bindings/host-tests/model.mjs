// A scripted model that speaks the three hosts' wire formats on the loopback address.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A reply in which the model calls a tool. A list of them is a parallel batch. */
export const call = (name, input = {}) => ({ name, input });

/** The same reply, with a report that the context is full, so that the host compacts it. */
export const filling = (reply) => ({ reply, tokens: 900_000 });

/** The texts in a message of any of the formats, in order. The arguments of the model's own calls are left out. */
function textsIn(value) {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return value ? [value.text, value.content, value.output].flatMap(textsIn) : [];
}

/** One request, as the model got it. */
class Request {
  constructor(body) {
    this.body = body;
    const messages = body.messages ?? body.input;
    this.all = textsIn([body.system, body.instructions, messages]).join("\n");
    const isModels = (message) => message.role === "assistant" || message.type?.endsWith("_call");
    /** What has come since the model last spoke. */
    this.news = textsIn(messages.slice(messages.findLastIndex(isModels) + 1)).join("\n");
    this.tools = (body.tools ?? []).map((tool) => tool.name ?? tool.function?.name ?? tool.type);
  }
}

/** Each format turns a reply, which is a text or a list of calls with ids, into server-sent events. */
const FORMATS = {
  "/v1/messages": (reply, tokens) => {
    const isText = typeof reply === "string";
    const blocks = isText
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: reply },
          ],
        ]
      : reply.map(({ id, name, input }) => [
          { type: "tool_use", id, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]);
    const usage = { input_tokens: tokens, output_tokens: 1 };
    const id = `msg_${crypto.randomUUID()}`;
    return [
      { type: "message_start", message: { id, type: "message", role: "assistant", model: "m", content: [], usage } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage },
      { type: "message_stop" },
    ];
  },

  "/v1/responses": (reply, tokens) => {
    const item = ({ id, name, input }) => {
      // Codex puts the tools of an MCP server in a namespace, which a test writes as `namespace.tool`.
      const [tool, namespace] = name.split(".").reverse();
      return typeof input === "string"
        ? { type: "custom_tool_call", call_id: id, name, input }
        : { type: "function_call", call_id: id, name: tool, namespace, arguments: JSON.stringify(input) };
    };
    const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: reply }] };
    const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
    return [
      { type: "response.created", response: { id: "r" } },
      ...(typeof reply === "string" ? [message] : reply.map(item)).map((item) => ({
        type: "response.output_item.done",
        item,
      })),
      { type: "response.completed", response: { id: "r", usage } },
    ];
  },

  "/v1/chat/completions": (reply, tokens) => {
    const toolCall = ({ id, name, input }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    });
    const choice =
      typeof reply === "string"
        ? { delta: { content: reply }, finish_reason: "stop" }
        : { delta: { tool_calls: reply.map(toolCall) }, finish_reason: "tool_calls" };
    return [{ choices: [choice], usage: { prompt_tokens: tokens, completion_tokens: 1 } }];
  },
};

/** Gives each request the next reply of its script, and "ok" after that. */
export class Model {
  /** The requests of conversations. Those that offer no tools, as for a title or a summary, get "ok" and are not kept. */
  requests = [];
  replies = [];
  #server = createServer((incoming, outgoing) => {
    this.#answer(incoming, outgoing).catch((error) => outgoing.writeHead(400).end(String(error)));
  });

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #answer(incoming, outgoing) {
    const format = FORMATS[incoming.url.split("?")[0]];
    if (!format) return outgoing.writeHead(404).end();
    const request = new Request(await json(incoming));
    const offersTools = request.tools.length > 0 || request.body.input?.some((item) => item.tools?.length > 0);
    const next = (offersTools && this.requests.push(request) && this.replies.shift()) || "ok";
    const chosen = typeof next === "function" ? next(request) : next;
    const { reply = chosen, tokens = 100 } = chosen;
    const withId = (it) => ({ ...it, id: `call_${crypto.randomUUID().slice(0, 8)}` });
    outgoing.setHeader("content-type", "text/event-stream");
    for (const event of format(typeof reply === "string" ? reply : [reply].flat().map(withId), tokens)) {
      outgoing.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    outgoing.end();
  }
}
