/**
 * Two changes to Pi's editor that a completion provider cannot make. Pi would let us replace the editor, but that drops
 * its history and any other extension's editor. So these use the public methods of the one that is there, and do
 * nothing if it lacks them.
 */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Container, type Editor, getKeybindings, isKeyRelease, type TUI } from "@earendil-works/pi-tui";
import type { Addon } from "./addon.ts";
import type { Picker } from "./completion.ts";

const ESCAPE = "\x1b";
const IS_ADAPTED = Symbol.for("skill-orchestrator.history");

type PisEditor = Partial<Editor> & { [IS_ADAPTED]?: boolean };
/** Pi's terminal interface has this method, though its type leaves it out. */
type PisTui = TUI & { getFocusedComponent?(): PisEditor | null };

export function adaptEditor(ctx: ExtensionContext, addon: Addon, picker: Picker): void {
  const tui = tuiOf(ctx);
  if (!tui) return;
  const focused = (): PisEditor => tui.getFocusedComponent?.() ?? {};
  keepSkillsOutOfHistory(focused(), addon);
  ctx.ui.onTerminalInput((data) => {
    if (!isKeyRelease(data)) letEnterSend(focused(), picker, data);
    return undefined;
  });
}

/** Pi hands its terminal interface only to the factory of a component, so this makes one and removes it at once. */
function tuiOf(ctx: ExtensionContext): PisTui | undefined {
  if (ctx.mode !== "tui") return undefined;
  const widget = "skill-orchestrator:editor";
  let found: TUI | undefined;
  ctx.ui.setWidget(widget, (tui) => {
    found = tui;
    return new Container();
  });
  ctx.ui.setWidget(widget, undefined);
  return found;
}

/** On a resume Pi fills the history from the saved messages, which hold the text of the skills that they loaded. */
function keepSkillsOutOfHistory(editor: PisEditor, addon: Addon): void {
  const add = editor.addToHistory?.bind(editor);
  // The editor outlives a session, and a reload of this module.
  if (!add || editor[IS_ADAPTED]) return;
  editor[IS_ADAPTED] = true;
  editor.addToHistory = (message) => add(addon.withoutFrame(message) ?? message);
}

/** Closes the picker just before an Enter that is not meant for it, so that the editor sends the prompt. */
function letEnterSend(editor: PisEditor, picker: Picker, data: string): void {
  if (!picker.isOpen || !editor.isShowingAutocomplete?.()) return;
  const keys = getKeybindings();
  const moves = ["tui.select.up", "tui.select.down", "tui.select.pageUp", "tui.select.pageDown"] as const;
  if (moves.some((move) => keys.matches(data, move))) picker.hasMoved = true;
  if (!keys.matches(data, "tui.select.confirm") || picker.hasMoved) return;
  const [lines, cursor] = [editor.getLines?.(), editor.getCursor?.()];
  if (lines && cursor && !picker.complete(lines, cursor.line, cursor.col)?.is_sure) editor.handleInput?.(ESCAPE);
}
