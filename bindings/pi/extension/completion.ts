/** The `:` picker, and our part in the completion of slash commands. */
import type { AutocompleteItem, AutocompleteProvider } from "@earendil-works/pi-tui";
import type { Chat, Completions } from "./addon.ts";

const MAX_ITEMS = 50;
const REFERENCE = "[[skill:";
/** A word that starts with a square bracket and is no mention of a file. */
const BRACKETED = /(^|\s)[({<`]*\[[^\s@]*$/;

/** The list of skills that opens after `:` or `[[skill:`. */
export class Picker {
  /** Whether the editor's last menu was this list, and whether the user has moved in it since. */
  isOpen = false;
  hasMoved = false;
  readonly #chat: Chat;

  constructor(chat: Chat) {
    this.#chat = chat;
  }

  complete(lines: string[], row: number, column: number): Completions | null {
    try {
      // Only the first line can hold a command.
      return this.#chat.complete((row > 0 ? "\n" : "") + (lines[row] ?? "").slice(0, column), MAX_ITEMS);
    } catch {
      return null;
    }
  }
}

/** `base` with our completions added. */
export function withSkills(base: AutocompleteProvider, picker: Picker): AutocompleteProvider {
  return {
    triggerCharacters: [...(base.triggerCharacters ?? []), ":", "["],

    async getSuggestions(lines, row, column, options) {
      const ours = picker.complete(lines, row, column);
      picker.isOpen = ours !== null && !ours.replaces.startsWith("/");
      picker.hasMoved = false;
      if (ours && picker.isOpen) return { prefix: ours.replaces, items: ours.items };
      // The editor asks about such a word only because we have it watch for `[`. A Markdown link must open no menu.
      const isOursAlone = !options.force && !base.triggerCharacters?.includes("[") && !lines[0]?.startsWith("/");
      if (isOursAlone && BRACKETED.test((lines[row] ?? "").slice(0, column))) return null;
      const theirs = await base.getSuggestions(lines, row, column, options);
      if (!ours || ours.replaces.includes(" ")) return theirs;
      const items = commands(ours, theirs?.prefix === ours.replaces ? theirs.items : []);
      return items.length > 0 ? { prefix: ours.replaces, items } : theirs;
    },

    applyCompletion(lines, row, column, item, prefix) {
      if (!item.value.startsWith(REFERENCE)) return base.applyCompletion(lines, row, column, item, prefix);
      const line = lines[row] ?? "";
      const [before, rest] = [line.slice(0, column - prefix.length), line.slice(column)];
      // Inside a reference that is already closed, the item replaces all of it.
      const after = prefix.startsWith(REFERENCE) ? rest.replace(/^[^\s[\]]*\]\]/, "") : rest;
      const head = before + item.value + (after ? "" : " ");
      return { lines: lines.with(row, head + after), cursorLine: row, cursorCol: head.length };
    },

    shouldTriggerFileCompletion: (lines, row, column) => base.shouldTriggerFileCompletion?.(lines, row, column) ?? true,
  };
}

/** One menu of our commands and Pi's. Enter runs its first item, so a name typed in full always comes first. */
function commands({ replaces, items }: Completions, theirs: AutocompleteItem[]): AutocompleteItem[] {
  const typed = replaces.slice(1).toLowerCase();
  const ours = items.map(({ value, description }) => ({ value: value.slice(1), label: value.slice(1), description }));
  const known = new Set(theirs.map(({ value }) => value));
  // Before a colon Pi's order stands, and we only add the aliases that begin as typed.
  const added = ours.filter(
    ({ value }) => typed.includes(":") || (!known.has(value) && value.toLowerCase().startsWith(typed)),
  );
  const taken = new Set(added.map(({ value }) => value));
  const all = [...added, ...theirs.filter(({ value }) => !taken.has(value))];
  const isExact = ({ value }: AutocompleteItem): number => Number(value.toLowerCase() === typed);
  return all.sort((a, b) => isExact(b) - isExact(a));
}
