import type { Item } from "../api/generated";
import { membersOf, plain } from "../api/json";

/** Few enough that the match is on screen in the narrowest window. */
const CHARS_BEFORE = 24;
const CHARS_AFTER = 120;

export interface Excerpt {
  name: string;
  before: string;
  match: string;
  after: string;
}

/** The first value that holds the search, around the place where it does. */
export function excerptOf(item: Item, search: string): Excerpt | null {
  const sought = new RegExp(search.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "iu");
  const values: [string, string][] = [
    ...[item.data, item.output]
      .flatMap(membersOf)
      .map(({ name, raw }): [string, string] => [name, plain(raw)]),
    ["Exception", item.exception?.reason ?? ""],
    ["Reference", item.reference ?? ""],
  ];
  for (const [name, value] of values) {
    const found = sought.exec(value);
    if (!found) continue;
    const before = [...value.slice(Math.max(0, found.index - 4 * CHARS_BEFORE), found.index)];
    const end = found.index + found[0].length;
    return {
      name,
      before: (before.length > CHARS_BEFORE ? "…" : "") + before.slice(-CHARS_BEFORE).join(""),
      match: found[0],
      after: value.slice(end, end + CHARS_AFTER) + (value.length > end + CHARS_AFTER ? "…" : ""),
    };
  }
  return null;
}
