/** A long answer of a command, such as the doctor's, in a view that scrolls. */
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { type Action, type Desk, type Screen, Scroller } from "./screen.ts";

export class Report implements Screen {
  readonly title: string;
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly #text: string;
  readonly #scroller = new Scroller();
  #wrapped = { width: 0, lines: [] as string[] };

  constructor(desk: Desk, title: string, text: string) {
    this.#desk = desk;
    this.title = title;
    this.#text = text;
    const close = (): void => desk.back();
    this.actions = [
      { keys: [], label: "↑↓ PgUp PgDn Home End", hint: "scroll", help: "Scroll", run: () => {} },
      { keys: ["y", "Y"], label: "Y", hint: "copy", help: "Copy all of it", run: () => desk.copy(text) },
      { keys: ["q", "enter"], label: "q", help: "Close", run: close },
    ];
  }

  input(key: string): void {
    if (key === "escape") this.#desk.back();
    else this.#scroller.move(key === "space" ? "pageDown" : key);
  }

  render(width: number, height: number): string[] {
    if (this.#wrapped.width !== width) this.#wrapped = { width, lines: wrapped(this.#text, width) };
    const { lines } = this.#wrapped;
    if (lines.length <= height) return lines;
    const shown = this.#scroller.window(lines, height - 1);
    const place = `lines ${this.#scroller.top + 1}-${this.#scroller.top + shown.length} of ${lines.length}`;
    return [...shown, this.#desk.theme.fg("dim", place.padStart(width))];
  }
}

/** The rest of a line that is too long is set further in than its start, so that a list stays easy to scan. */
function wrapped(text: string, width: number): string[] {
  const hanging = "    ";
  return text.split("\n").flatMap((line) => {
    const parts = wrapTextWithAnsi(line, Math.max(width - hanging.length, 1));
    // A first word that is too long leaves the indentation alone on its line.
    if (parts.length > 1 && !parts[0]?.trim())
      return parts.slice(1).map((part, at) => (at > 0 ? hanging : "  ") + part);
    return parts.map((part, at) => (at > 0 ? hanging + part : part));
  });
}
