// The same bytes, read in another encoding.

const isWide = (encoding: string | null) => encoding?.startsWith("UTF-16") ?? false;

/** Whether both find the same line ends, and so the same lines. */
export const haveSameLines = (one: string | null, other: string | null) =>
  one === other || !(isWide(one) || isWide(other));

export const isAscii = (text: string) => /^\p{ASCII}*$/u.test(text);

const tables = new Map<string, Map<string, number[]>>();

/** Browsers encode only UTF-8, so the bytes of each character are found by decoding them all. */
function bytesByCharacter(encoding: string) {
  const known = tables.get(encoding);
  if (known) return known;
  const decoder = new TextDecoder(encoding);
  const table = new Map<string, number[]>();
  const learn = (...bytes: number[]) => {
    const text = decoder.decode(Uint8Array.from(bytes));
    const isWhole = !text.includes("\uFFFD");
    if (isWhole && !table.has(text)) table.set(text, bytes);
    return isWhole;
  };
  for (let first = 0; first < 256; first++)
    if (!learn(first)) for (let second = 0x40; second < 256; second++) learn(first, second);
  tables.set(encoding, table);
  return table;
}

/** Null if the bytes cannot be told, or are no text in the other encoding. */
export function respell(text: string, from: string | null, to: string | null): string | null {
  if (from === to || isAscii(text)) return text;
  if (from === null || to === null) return null;
  const bytes =
    from === "UTF-8"
      ? [...new TextEncoder().encode(text)]
      : [...text].flatMap((character) => bytesByCharacter(from).get(character) ?? -1);
  if (bytes.includes(-1)) return null;
  const respelled = new TextDecoder(to).decode(Uint8Array.from(bytes));
  return respelled.includes("\uFFFD") ? null : respelled;
}
