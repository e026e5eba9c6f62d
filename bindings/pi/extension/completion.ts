/** The `:` picker, and our part in the completion of slash commands. */
import type { AutocompleteItem, AutocompleteProvider } from "@earendil-works/pi-tui";
import type { Chat, Completions } from "./addon.ts";

const MAX_ITEMS = 50;
const REFERENCE = "[[skill:";

/** `base` with our completions added. */
export function withSkills(base: AutocompleteProvider, chat: Chat): AutocompleteProvider {
  const complete = (lines: string[], row: number, column: number): Completions | null => {
    try {
      // Only the first line can hold a command.
      return chat.complete((row > 0 ? "\n" : "") + (lines[row] ?? "").slice(0, column), MAX_ITEMS);
    } catch {
      return null;
    }
  };
  return {
    triggerCharacters: [...(base.triggerCharacters ?? []), ":"],

    async getSuggestions(lines, row, column, options) {
      const ours = complete(lines, row, column);
      if (ours?.replaces.startsWith(":")) return { prefix: ours.replaces, items: ours.items };
      const theirs = await base.getSuggestions(lines, row, column, options);
      if (!ours || ours.replaces.includes(" ")) return theirs;
      const items = commands(ours, theirs?.prefix === ours.replaces ? theirs.items : []);
      return items.length > 0 ? { prefix: ours.replaces, items } : theirs;
    },

    applyCompletion(lines, row, column, item, prefix) {
      if (!item.value.startsWith(REFERENCE)) return base.applyCompletion(lines, row, column, item, prefix);
      const line = lines[row] ?? "";
      const [before, after] = [line.slice(0, column - prefix.length), line.slice(column)];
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
