/** What the user sees: the footer, news of retired results, and skills and cues folded to a line. */
import type { ExtensionAPI, ExtensionContext, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Container, replaceControlCharacters, Text, TruncatedText } from "@earendil-works/pi-tui";
import type { Addon, Chat, Event } from "./addon.ts";
import { NOTE, textOf } from "./transcript.ts";

/** For each tool that is folded, the argument that its line shows. */
const SUBJECTS = new Map([
  ["skill", "name"],
  ["skill_search", "query"],
  ["token_retrieve", "id"],
  ["token_tool_search", "query"],
]);

/** `text` without the characters that could drive a terminal. */
export function printable(text: string): string {
  return text
    .split("\n")
    .map((line) => replaceControlCharacters(line))
    .join("\n");
}

function folded(tool: string, subject: string, addon: Addon): ToolRenderers {
  return {
    renderCall(input, theme, context) {
      const shown = printable(String((input as Record<string, unknown> | undefined)?.[subject] ?? ""));
      const title = `${theme.fg("toolTitle", theme.bold(tool))} ${theme.fg("accent", shown)}`;
      const hint = context.expanded || context.isError ? "" : ` (${context.keyText("app.tools.expand")} to expand)`;
      return new Text(title + theme.fg("dim", hint), 0, 0);
    },
    renderResult({ content }, { expanded }, theme, { isError }) {
      if (!expanded && !isError) {
        const skills = tool === "skill" ? addon.skillsIn(textOf(content)) : [];
        const line = theme.fg("dim", printable(`Loaded ${skills.join(", ")}`));
        return skills.length > 0 ? new Text(line, 0, 0) : new Container();
      }
      return new Text(theme.fg(isError ? "error" : "toolOutput", printable(textOf(content))), 0, 0);
    },
  };
}

/** Done as the extension loads, so that it also holds for the history of a resumed session. */
export function registerDisplay(pi: ExtensionAPI, addon: Addon): void {
  pi.registerMarkdownTransformer((markdown) => addon.foldFrame(markdown) ?? markdown, { messageTypes: ["user"] });
  pi.registerToolRenderer((tool, next) => {
    const subject = SUBJECTS.get(tool);
    return subject ? folded(tool, subject, addon) : next();
  });
  pi.registerMessageRenderer<NoteDetails>(NOTE, ({ content, details }, { outputPad, expanded }, theme) => {
    if (details?.line && !expanded) return new TruncatedText(theme.fg("dim", printable(details.line)), outputPad, 0);
    const text = [details?.line, textOf(content)].filter(Boolean).join("\n");
    return new Text(theme.fg("dim", printable(text)), outputPad, 0);
  });
}

/** What a note to the model keeps for the user. */
interface NoteDetails {
  /** Shown in place of the note until the user expands it. */
  line?: string;
}

/** The line that says which skills the last prompt's cue told the model to load, and why. */
export function directiveLine(chat: Chat): string | undefined {
  const directives = chat.directives();
  return directives.length > 0 ? `Cued ${directives.join(", ")}` : undefined;
}

/** How a note is shown: whole if the user has asked for that, as one line if it holds a directive, and else not at all. */
export function displayOfNote(chat: Chat): { display: boolean; details?: NoteDetails } {
  if (chat.showsCues()) return { display: true };
  const line = directiveLine(chat);
  return line ? { display: true, details: { line } } : { display: false };
}

export function rounded(count: number): string {
  return count < 1000 ? `${count}` : `${(count / 1000).toFixed(1)}k`;
}

/** The footer: the active scope and, while the saver is on, its estimated net effect. */
export function statusOf(chat: Chat): string {
  const [scope, net] = [`skills: ${chat.scope()}`, chat.tokensSaved()];
  if (net === null) return scope;
  return `${scope} · ${net < 0 ? "saver cost" : "saved"} ~${rounded(Math.abs(net))} tokens`;
}

/** Pi goes on showing a retired result whole, so the user is told that the model no longer has it. */
export function showEvents(ctx: ExtensionContext, events: Event[]): void {
  const freed = events.flatMap((event) => (event.type === "retired" ? [event.bytes_before - event.bytes_after] : []));
  if (freed.length === 0 || !ctx.hasUI) return;
  const results = freed.length === 1 ? "1 old tool result" : `${freed.length} old tool results`;
  const bytes = rounded(freed.reduce((sum, bytes) => sum + bytes));
  ctx.ui.notify(
    `Token saver: retired ${results} (${bytes} bytes). The model keeps summaries, and can retrieve the rest.`,
    "info",
  );
}
