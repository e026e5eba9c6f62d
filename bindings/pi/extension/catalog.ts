/** Putting our stub where Pi lists every skill. */
import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";

/** Pi's catalog inside a finished system prompt. */
const CATALOG = /<skills>\n(?:(?!<\/skills>).)*?<available_skills>.*?<\/skills>/s;

export function replaceCatalog({ systemPromptOptions: options }: BeforeAgentStartEvent, stub: string): void {
  if (!stub) return;
  options.sections.skills = stub;
  // A subagent may inherit a finished prompt, and an earlier extension may have forced one.
  options.customPrompt &&= options.customPrompt.replace(CATALOG, "");
  options.forceSystemPrompt &&= options.forceSystemPrompt.replace(CATALOG, () => `<skills>\n${stub}\n</skills>`);
}
