/** The list of profiles. */
import type { Profile } from "../addon.ts";
import { confirm, NamingForm } from "./dialogs.ts";
import { fit, item } from "./draw.ts";
import { type Action, Cursor, type Desk, key, letter, type Screen } from "./screen.ts";

/** Opens the form for a new profile, which then becomes the active one. */
export function createProfile(desk: Desk): void {
  desk.open(
    new NamingForm(desk, "New profile", { name: "", description: "" }, ({ name, description }) => {
      desk.edit({ type: "create_profile", name, description });
    }),
  );
}

export class Profiles implements Screen {
  readonly title = "Profiles";
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly #cursor = new Cursor();

  constructor(desk: Desk) {
    this.#desk = desk;
    this.#cursor.index = desk.overview.profiles.findIndex((profile) => profile.active);
    const onSelected = (run: (profile: Profile) => void) => (): void => {
      const profile = desk.overview.profiles[this.#cursor.index];
      if (profile) run(profile);
    };
    const use = ({ id }: Profile): void => {
      desk.edit({ type: "switch_profile", profile: id });
      desk.back();
    };
    const change = (profile: Profile): void => {
      const form = new NamingForm(desk, "Edit profile", profile, ({ name, description }) => {
        desk.edit({ type: "update_profile", profile: profile.id, name, description });
      });
      desk.open(form);
    };
    const copy = ({ id, name, description }: Profile): void => {
      const form = new NamingForm(desk, `Copy of ${name}`, { name: "", description }, (naming) => {
        desk.edit({ type: "copy_profile", profile: id, name: naming.name });
        desk.edit({ type: "update_profile", profile: desk.overview.profile, description: naming.description });
        this.#cursor.index = desk.overview.profiles.findIndex((profile) => profile.active);
      });
      desk.open(form);
    };
    const remove = ({ id, name }: Profile): void => {
      confirm(desk, `Delete the profile ${name}, with its groups?`, () =>
        desk.edit({ type: "delete_profile", profile: id }),
      );
    };
    this.actions = [
      key("Enter", "switch", "Switch to this profile", onSelected(use)),
      { ...letter("N", "new", "Create a profile", () => createProfile(desk)), keys: ["n", "N", "p", "P"] },
      letter("C", "copy", "Copy it with its groups, and switch to the copy", onSelected(copy)),
      letter("R", "edit", "Change its name or description", onSelected(change)),
      letter("D", "delete", "Delete it", onSelected(remove)),
    ];
  }

  input(key: string): void {
    if (key === "escape") this.#desk.back();
    else this.#cursor.move(key, this.#desk.overview.profiles.length);
  }

  render(_width: number, height: number): string[] {
    const { theme, overview } = this.#desk;
    return this.#cursor.draw(overview.profiles, height, ({ name, description, active }, selected) => {
      const mark = active ? theme.fg("success", "●") : " ";
      return item(theme, `${mark} ${fit(name, 26)} ${theme.fg("dim", description)}`, selected);
    });
  }
}
