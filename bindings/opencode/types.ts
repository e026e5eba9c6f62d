/** The part of OpenCode's interface for plugins that ours uses. It is written out so that installing needs no package. */

export interface Part {
  id: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
  tool?: string;
  callID?: string;
  state?: { status: string; input: unknown; output?: string; metadata?: Metadata; time?: { compacted?: number } };
}

export interface Metadata {
  exit?: number;
  /** Ours: the result as it was before the saver cut it. */
  uncut?: string;
}

export interface Message {
  info: { id: string; sessionID: string; role: string; agent: string };
  parts: Part[];
}

export interface Rule {
  permission: string;
  pattern: string;
  action: string;
}

export interface Client {
  app: { agents(): Promise<{ data?: { name: string; permission: Rule[] }[] }> };
  session: { get(options: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
  tui: { showToast(options: { body: { message: string; variant: string } }): Promise<unknown> };
}

export interface Config {
  skills?: unknown;
}

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}

type Hook<Input, Output = never> = (input: Input, output: Output) => Promise<void>;

export interface Hooks {
  tool?: Record<string, { description: string; args: object; execute(args: unknown, call: Call): Promise<string> }>;
  config?: Hook<Config>;
  dispose?: () => Promise<void>;
  event?: Hook<{ event: { type: string; properties: { sessionID?: string } } }>;
  "tool.definition"?: Hook<{ toolID: string }, { description: string; jsonSchema?: object }>;
  "command.execute.before"?: Hook<{ sessionID: string; arguments: string }>;
  "chat.message"?: Hook<unknown, { message: Message["info"]; parts: Part[] }>;
  "experimental.session.compacting"?: Hook<{ sessionID: string }>;
  "experimental.chat.messages.transform"?: Hook<unknown, { messages: Message[] }>;
  "experimental.chat.system.transform"?: Hook<{ sessionID?: string }, { system: string[] }>;
  "tool.execute.before"?: Hook<Call, { args: unknown }>;
  "tool.execute.after"?: Hook<
    Call & { args: unknown },
    { output?: string; metadata?: Metadata; attachments?: unknown[] }
  >;
}
