/**
 * Pi loads extensions first and skills later, on one thread. If the last start was in this folder, its skills are
 * indexed meanwhile on others, and that index is used if Pi then has just the same ones.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Addon, Options, Snapshot } from "./addon.ts";

/** Fewer skills are indexed too quickly for a head start to be worth a file. */
const MIN_SKILLS = 100;

export class HeadStart {
  readonly #addon: Addon;
  readonly #file = join(getAgentDir(), "cache", "skill-orchestrator.json");
  #last = "";
  #guess: Promise<Snapshot | undefined> | undefined;

  constructor(addon: Addon) {
    this.#addon = addon;
    try {
      this.#last = readFileSync(this.#file, "utf8");
      const options: Options = JSON.parse(this.#last);
      if (options.cwd === process.cwd()) this.#guess = addon.open(options, true).catch(() => undefined);
    } catch {
      // With no usable record of the last start, there is no guess.
    }
  }

  /** The snapshot for `options`: the guessed one, if the guess was right. */
  async open(options: Options): Promise<Snapshot> {
    const [record, guess] = [JSON.stringify(options), this.#guess];
    this.#guess = undefined;
    if (record === this.#last) return (await guess) ?? this.#addon.open(options, false);
    const opening = this.#addon.open(options, false);
    if (this.#last || options.skills.length >= MIN_SKILLS) this.#remember(record);
    return opening;
  }

  #remember(record: string): void {
    try {
      mkdirSync(dirname(this.#file), { recursive: true });
      writeFileSync(this.#file, record);
    } catch {
      // A read-only folder costs the next start only its head start.
    }
  }
}
