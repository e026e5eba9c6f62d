/** Showing loaded skills and cues in a line, not as the text that the model gets. */
import type { ExtensionAPI, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Container, replaceControlCharacters, Text } from "@earendil-works/pi-tui";
import type { Addon } from "./addon.ts";
import { NOTE, textOf } from "./transcript.ts";

/** For each tool that is folded, the argument that its line shows. */
const SUBJECTS = new Map([
  ["skill", "name"],
  ["skill_search", "query"],
  ["token_retrieve", "id"],
  ["token_tool_search", "query"],
]);

function printable(text: string): string {
  return text
    .split("\n")
    .map((line) => replaceControlCharacters(line))
    .join("\n");
}

function folded(tool: string, subject: string): ToolRenderers {
  return {
    renderCall(input, theme, context) {
      const shown = printable(String((input as Record<string, unknown> | undefined)?.[subject] ?? ""));
      const title = `${theme.fg("toolTitle", theme.bold(tool))} ${theme.fg("accent", shown)}`;
      const hint = context.expanded || context.isError ? "" : ` (${context.keyText("app.tools.expand")} to expand)`;
      return new Text(title + theme.fg("dim", hint), 0, 0);
    },
    renderResult({ content }, { expanded }, theme, { isError }) {
      if (!expanded && !isError) return new Container();
      return new Text(theme.fg(isError ? "error" : "toolOutput", printable(textOf(content))), 0, 0);
    },
  };
}

/** Done as the extension loads, so that it also holds for the history of a resumed session. */
export function registerDisplay(pi: ExtensionAPI, addon: Addon): void {
  pi.registerMarkdownTransformer((markdown) => addon.foldFrame(markdown) ?? markdown, { messageTypes: ["user"] });
  pi.registerToolRenderer((tool, next) => {
    const subject = SUBJECTS.get(tool);
    return subject ? folded(tool, subject) : next();
  });
  pi.registerMessageRenderer(NOTE, ({ content }, { outputPad }, theme) => {
    return new Text(theme.fg("dim", printable(textOf(content))), outputPad, 0);
  });
}
