/** What a request to a provider really held. Other extensions may leave out of it what the transcript still has. */

/** Whether a text is in `payload`, whichever provider's shape that has. */
export function carriedBy(payload: unknown): (text: string) => boolean {
  const strings = new Set<string>();
  const gather = (value: unknown): void => {
    if (typeof value === "string") strings.add(value);
    else if (Array.isArray(value)) value.forEach(gather);
    else if (value?.constructor === Object) Object.values(value).forEach(gather);
  };
  gather(payload);
  const all = [...strings];
  return (text) => strings.has(text) || all.some((longer) => longer.includes(text));
}
