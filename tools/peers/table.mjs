// Collecting times, and printing them as the manual has them.

/** Milliseconds to two figures, in the unit that suits them. Anything else stands as it is. */
function cell(value) {
  if (typeof value !== "number") return value ?? "";
  const [scale, unit] = value < 1 ? [1e3, "µs"] : value < 1000 ? [1, "ms"] : [1e-3, "s"];
  return `${Number((value * scale).toPrecision(2))} ${unit}`;
}

export function middle(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** A row for each feature and each way to it, and a column for each size, all in the order of their first mention. */
export class Table {
  #rows = new Map();
  #columns = new Set();

  /** Adds a sample to a cell, which shows the median of its samples. */
  add(feature, through, column, value) {
    const at = (map, key, empty) => map.get(key) ?? map.set(key, empty).get(key);
    at(at(at(this.#rows, feature, new Map()), through, new Map()), column, []).push(value);
    this.#columns.add(column);
  }

  print(heading) {
    const columns = [...this.#columns];
    console.log(`| ${heading} | Through | ${columns.map((it) => it.toLocaleString("en")).join(" | ")} |`);
    console.log(`|---|---|${"---:|".repeat(columns.length)}`);
    for (const [feature, ways] of this.#rows) {
      for (const [at, [through, samples]] of [...ways].entries()) {
        const cells = columns.map((column) => cell(middle(samples.get(column) ?? [])));
        console.log(`| ${at ? "" : feature} | ${through} | ${cells.join(" | ")} |`);
      }
    }
    console.log();
  }
}
