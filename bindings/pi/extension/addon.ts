/** The addon's types, and loading it. The facade's documentation says what each part means. */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

export interface Addon {
  open(options: Options): Promise<Snapshot>;
  withoutFrame(message: string): string | null;
  foldFrame(message: string): string | null;
  skillsIn(result: string): string[];
  hasReferences(prompt: string): boolean;
}

export interface Options {
  skills: string[];
  projectSkills: string[];
  isTrusted: boolean;
  userHome: string;
  agentDir: string;
  cwd: string;
  hostCommands: string[];
  hasTools: boolean;
}

export interface Snapshot {
  conversation(): Chat;
  warm(): Promise<void>;
  /** Resolves to an `Outcome`, as JSON. */
  command(line: string): Promise<string>;
  catalogSaving(): { skills: number; tokens: number };
  faults(): string[];
}

export interface Chat extends Manager {
  snapshot(): Snapshot;
  moveTo(snapshot: Snapshot): void;
  save(): string;
  resume(state: string | undefined): void;
  takeEvents(): Event[];
  takeDiagnostics(): string[];
  systemPrompt(): string;
  send(prompt: string): Routed;
  note(): string | null;
  settle(): void;
  queue(prompt: string, steers: boolean): Routed;
  clearQueue(): void;
  willRoute(message: string): boolean;
  deliver(message: string): Routed;
  confirm(added: string[]): boolean;
  recount(messages: Message[]): void;
  compacted(messages: Message[], deliversNext: boolean): string | null;
  showsCues(): boolean;
  directives(): string[];
  commands(): { name: string; description: string; arguments: string[] }[];
  command(line: string): Outcome | null;
  complete(typed: string, limit: number): Completions | null;
  toolNames(): string[];
  tools(): ToolSpec[];
  step(request: Request): void;
  retire(request: Request): Replacement[];
  beforeTool(call: Call): string | null;
  callTool(call: Call): Output;
  afterTool(call: Call, output: Output): string | null;
  contextChanged(messages: Message[]): void;
  missingOriginal(call: Call): string | null;
  restoreOriginal(text: string): boolean;
  setActiveTools(names: string[]): void;
  loadout(toolsJson: string, core: string[]): { hidden: string[]; descriptions: Record<string, string> };
  wantsLowEffort(): boolean;
  tokensSaved(): number | null;
  scope(): string;
}

/** The text to send, or else the reason not to. */
export type Routed = { text: string; refusal?: undefined } | { text?: undefined; refusal: string };

export type View = "manager" | "profiles" | "browser";

export type Outcome =
  | { type: "show"; text: string }
  | { type: "refuse"; reason: string }
  | { type: "send"; prompt: string }
  | { type: "open"; view: View };

export interface Completions {
  replaces: string;
  is_sure: boolean;
  items: { value: string; label: string; description: string }[];
}

export interface ToolSpec {
  name: string;
  description: string;
  parameters: object;
}

export interface Call {
  /** The id of its result's entry in the session. */
  id?: string;
  name: string;
  /** As JSON. */
  input: string;
  nested?: boolean;
}

export interface Output {
  text: string;
  isError: boolean;
  hasMedia: boolean;
}

export interface Replacement {
  /** The id of the result's entry in the session. */
  id: string;
  text: string;
}

export interface Request {
  context_tokens?: number | null;
  context_limit?: number | null;
  prices?: { input: number; cache_read: number; cache_write: number; output: number };
}

export type Event =
  { type: "cut" | "retired"; bytes_before: number; bytes_after: number } | { type: "cued" | "loaded" | "blocked" };

export interface Message {
  text: string;
  call?: Call;
}

export interface Manager {
  overview(): Overview;
  page(filter: Filter, first: number, length: number): { total: number; rows: Row[] };
  pinnable(filter: Filter): string[];
  listed(filter: Filter): string[];
  suggestGroups(count?: number): SuggestedGroup[];
  acceptGroups(groups: SuggestedGroup[]): void;
  needs(skill: string): string[];
  body(skill: string): string;
  path(skill: string): string;
  edit(edit: Edit): void;
  activate(group: string | null): void;
  closeManager(): void;
}

export interface SuggestedGroup {
  name: string;
  description: string;
  skills: string[];
}

export interface Overview {
  profile: string;
  scope: string;
  size: number;
  ungrouped: number;
  narrowed: boolean;
  saver: boolean;
  inProject: boolean;
  groups: Group[];
  profiles: Profile[];
}

export interface Profile {
  id: string;
  name: string;
  description: string;
  active: boolean;
}

export interface Group extends Profile {
  token: string;
  alias: boolean;
  size: number;
}

export type Level = "global" | "project";
export type Visibility = "pinned" | "searchable" | "manual";
export type Subset = "all" | "members" | "ungrouped";
export type Relation = "added" | "detected" | "ignored" | "related";

export interface Filter {
  text?: string;
  fullText?: boolean;
  byUses?: boolean;
  group?: string;
  only?: Subset;
  neededBy?: string;
  level?: Level;
}

export interface Row {
  name: string;
  handle: string;
  pack: string | null;
  description: string;
  visibility: Visibility;
  locked: boolean;
  overridden: boolean;
  member: boolean;
  uses: number;
  link: Relation | null;
}

export type Edit =
  | { type: "create_profile"; name: string; description: string }
  | { type: "update_profile"; profile: string; name?: string; description?: string; narrowed?: boolean }
  | { type: "copy_profile"; profile: string; name: string }
  | { type: "delete_profile" | "switch_profile"; profile: string }
  | { type: "create_group"; profile: string; name: string; description: string; alias?: boolean }
  | { type: "update_group"; profile: string; group: string; name: string; description: string; alias?: boolean }
  | { type: "delete_group"; profile: string; group: string }
  | { type: "add_members" | "remove_members"; profile: string; group: string; skills: string[] }
  | { type: "set_autoload" | "set_ignored"; profile: string; skill: string; dependency: string; on: boolean }
  | { type: "set_saver"; profile: string; on: boolean }
  | { type: "set_visibility"; skills: string[]; visibility: Visibility; level: Level }
  | { type: "reset_visibility"; skills: string[]; level: Level };

/** Loads the addon by its absolute path, which works in Pi on Node and in its compiled binaries. */
export function loadAddon(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  const path = fileURLToPath(new URL(`../addon.${platform}.node`, import.meta.url));
  if (!existsSync(path))
    throw new Error(`it has no addon for ${platform}; \`npm run build\` in its source makes ${path}`);
  const module = { exports: {} };
  process.dlopen(module, path);
  return module.exports as Addon;
}
