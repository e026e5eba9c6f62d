/** What we know about a request to the model. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Request } from "./addon.ts";

/** The size of the context now, and the model's prices. */
export function requestOf(ctx: ExtensionContext): Request {
  const [tokens, cost] = [ctx.getContextUsage()?.tokens, ctx.model?.cost];
  const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = cost ?? {};
  const prices = { input, cache_read: cacheRead, cache_write: cacheWrite, output };
  return { context_tokens: tokens ? Math.round(tokens) : null, prices };
}

/**
 * Whether a text is in `payload`, whichever provider's shape that has. Other extensions may leave out of a request
 * what the transcript still has.
 */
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
