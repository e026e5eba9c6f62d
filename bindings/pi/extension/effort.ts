/** Lower reasoning effort for one request, through Pi's thinking levels, which Pi words rightly for each model. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

type Level = ReturnType<ExtensionAPI["getThinkingLevel"]>;

const ABOVE_LOW: Level[] = ["medium", "high", "xhigh", "max"];

export class Effort {
  readonly #pi: ExtensionAPI;
  /** While the level is lowered: the user's, and the one that Pi took as the nearest that the model has to "low". */
  #lowered: { from: Level; to: Level } | undefined;

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
  }

  lower(): void {
    const from = this.#pi.getThinkingLevel();
    if (this.#lowered || !ABOVE_LOW.includes(from)) return;
    this.#pi.setThinkingLevel("low");
    this.#lowered = { from, to: this.#pi.getThinkingLevel() };
  }

  /**
   * Puts the user's level back, unless they have chosen another since. Call it as soon as the request is made: Pi
   * records the level in the session, and a resume or a fork must find the user's there.
   */
  restore(): void {
    if (this.#lowered?.to === this.#pi.getThinkingLevel()) this.#pi.setThinkingLevel(this.#lowered.from);
    this.#lowered = undefined;
  }
}
