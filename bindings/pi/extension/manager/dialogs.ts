/** The small screens: a question, a form and the help. */
import { Input } from "@earendil-works/pi-tui";
import { fit, heading, item, paragraph } from "./draw.ts";
import { type Action, Cursor, type Desk, key, letter, type Screen, Scroller } from "./screen.ts";

/** Asks `question`, and runs `proceed` on a yes. */
export function confirm(desk: Desk, question: string, proceed: () => void): void {
  const yes = (): void => {
    desk.back();
    proceed();
  };
  desk.open({
    title: "Confirm",
    actions: [
      { keys: ["enter", "y", "Y"], label: "Enter/Y", hint: "yes", help: "Go ahead", run: yes },
      letter("N", "no", "Go back", () => desk.back()),
    ],
    render: (width, height) => ["", ...paragraph(question, width, height - 1)],
  });
}

export interface Naming {
  name: string;
  description: string;
  /** Whether a group has a short command. A profile has no such thing. */
  alias?: boolean;
}

/** The form that names a group or a profile. It stays open if `save` throws. */
export class NamingForm implements Screen {
  readonly title: string;
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly #name = new Input({ prompt: "" });
  readonly #description = new Input({ prompt: "" });
  readonly #cursor = new Cursor();
  #alias: boolean | undefined;

  constructor(desk: Desk, title: string, start: Naming, save: (naming: Naming) => void) {
    this.#desk = desk;
    this.title = title;
    this.#name.setValue(start.name);
    this.#description.setValue(start.description);
    this.#alias = start.alias;
    this.actions = [
      key("Enter", "save", "Save", () => {
        save({ name: this.#name.getValue(), description: this.#description.getValue(), alias: this.#alias });
        desk.back();
      }),
      key("Tab", "next field", "Go to the next field", () => {
        this.#cursor.index = (this.#cursor.index + 1) % this.#length;
      }),
    ];
  }

  get field(): Input | undefined {
    return [this.#name, this.#description][this.#cursor.index];
  }

  input(key: string, data: string): void {
    if (key === "escape") this.#desk.back();
    else if (key === "up" || key === "down") this.#cursor.move(key, this.#length);
    else if (this.field) this.field.handleInput(data);
    else if (key === "space") this.#alias = !this.#alias;
  }

  render(width: number): string[] {
    const { theme } = this.#desk;
    const text = (input: Input): string =>
      input === this.field ? (input.render(Math.max(width - 2, 1))[0] ?? "") : input.getValue();
    const fields: [string, string][] = [
      ["Name", text(this.#name)],
      ["Description", text(this.#description)],
      [
        "Short command (Space switches it)",
        `${this.#alias ? "[x]" : "[ ]"} the name alone, after a slash, activates it`,
      ],
    ];
    return fields.slice(0, this.#length).flatMap(([label, value], at) => {
      const selected = at === this.#cursor.index;
      return ["", item(theme, heading(theme, label, selected), selected), `  ${value}`];
    });
  }

  get #length(): number {
    return this.#alias === undefined ? 2 : 3;
  }
}

/** The `?` key: lists the keys that `screen` has, then `legend`. */
export function helpAction(desk: Desk, screen: Screen, legend: [string, string][]): Action {
  const scroller = new Scroller();
  const help: Screen = {
    title: "Help",
    actions: [{ keys: ["?", "enter"], label: "?", help: "Close the help", run: () => desk.back() }],
    input(key) {
      if (key === "escape") desk.back();
      scroller.move(key);
    },
    render(_width, height) {
      const entries = [...screen.actions.map(({ label, help }): [string, string] => [label, help]), ...legend];
      const lines = entries.map(([label, text]) => desk.theme.fg("accent", fit(label, 12)) + text);
      return scroller.window(lines, height);
    },
  };
  return key("?", "help", "Show this help", () => desk.open(help));
}
