/** Telling the user something, in any of Pi's modes. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

const SAID = Symbol.for("skill-orchestrator.said");

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows `text`. Print and JSON modes drop notifications, so there it goes to standard error. */
export function tell(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

/** Warns of `text` unless this process already has. The record is global because `/reload` reloads this module. */
export function warnOnce(ctx: ExtensionContext, text: string): void {
  const store = globalThis as { [SAID]?: Set<string> };
  store[SAID] ??= new Set();
  if (store[SAID].has(text)) return;
  store[SAID].add(text);
  tell(ctx, `skill-orchestrator: ${text}`, "warning");
}

/** Pi looks for skills only when it starts or reloads, so the `advice` follows any `text` which says that one is unknown. */
export function withReloadAdvice(text: string, advice: string): string {
  return /^No skill (is named|of that name)/m.test(text) ? `${text}\n${advice}` : text;
}

/** Returns a prompt that was not sent to the editor, and says why. With no editor, Pi exits with a failure. */
export function giveBack(ctx: ExtensionContext, prompt: string, reason: string): void {
  tell(ctx, withReloadAdvice(reason, "If it was just written, /reload first."), "error");
  if (ctx.hasUI) ctx.ui.setEditorText(`${prompt}\n\n${ctx.ui.getEditorText()}`.trimEnd());
  else process.exitCode = 1;
}
