/** A list of skills that can be searched. It asks the addon for just the rows in its window. */
import { Input } from "@earendil-works/pi-tui";
import type { Filter, Row } from "../addon.ts";
import { block, heading, item, spread } from "./draw.ts";
import { Cursor, type Desk } from "./screen.ts";

export class SkillList {
  readonly #desk: Desk;
  readonly #viewpoint: () => Filter;
  readonly #cursor = new Cursor();
  #search = new Input();
  #isTyping = false;
  #fullText = false;

  /** `viewpoint` gives the part of the filter that the screen decides. */
  constructor(desk: Desk, viewpoint: () => Filter) {
    this.#desk = desk;
    this.#viewpoint = viewpoint;
  }

  get filter(): Filter {
    return { ...this.#viewpoint(), text: this.#search.getValue(), fullText: this.#fullText };
  }

  get field(): Input | undefined {
    return this.#isTyping ? this.#search : undefined;
  }

  get selected(): Row | undefined {
    return this.#desk.manager.page(this.filter, this.#cursor.index, 1).rows[0];
  }

  /** Goes to the top of a list that now holds other skills. */
  rewind(): void {
    this.#cursor.index = 0;
  }

  startSearch(fullText = false): void {
    const text = this.#search.getValue();
    this.#search = new Input({ prompt: fullText ? "text: " : "/" });
    this.#search.setValue(text);
    this.#fullText = fullText;
    this.#isTyping = true;
    this.#cursor.index = 0;
  }

  /** Takes a key. Escape drops the search if there is one, and otherwise leaves the screen. */
  input(key: string, data: string): void {
    const text = this.#search.getValue();
    if (key === "escape") {
      if (!this.#isTyping && !text) this.#desk.back();
      this.#search.setValue("");
      this.#isTyping = false;
    } else if (key === "enter") {
      this.#isTyping = false;
    } else if (this.#isTyping && key !== "up" && key !== "down") {
      this.#search.handleInput(data);
    } else {
      this.#cursor.move(key, this.#total);
    }
    if (this.#search.getValue() !== text) this.#cursor.index = 0;
  }

  /** A heading or the search, then the rows, each drawn by `line` in the columns that it is given. */
  render(
    width: number,
    height: number,
    focused: boolean,
    line: (row: Row, width: number) => string,
    name = "Skills",
  ): string[] {
    const { theme, manager } = this.#desk;
    const total = this.#total;
    const top = this.#cursor.top(total, height - 1);
    const place = total > 0 ? `${this.#cursor.index + 1}/${total}` : "0";
    const text = this.#search.getValue();
    const title = this.field?.render(Math.max(width - place.length - 1, 1))[0];
    const { rows } = manager.page(this.filter, top, Math.max(height - 1, 0));
    const lines = rows.map((row, at) => item(theme, line(row, width - 2), top + at === this.#cursor.index, focused));
    if (total === 0) lines.push(theme.fg("dim", text ? "  Nothing matches." : "  There are none."));
    const head = title ?? heading(theme, text ? `${name} with “${text}”` : name, focused);
    return block([spread(head, theme.fg("dim", place), width), ...lines], height);
  }

  get #total(): number {
    return this.#desk.manager.page(this.filter, 0, 0).total;
  }
}
