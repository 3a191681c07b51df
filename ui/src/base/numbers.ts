// Numbers in the desk's notation. They stay text, since a float would change their digits.

/** `locale` is the browser's own, but in tests. */
export function notation(locale?: string) {
  const format = new Intl.NumberFormat(locale, { numberingSystem: "latn", useGrouping: true });
  const mark: "." | "," = format.format(0.5).includes(",") ? "," : ".";
  const shown = (stored: string, decimals = 0) => {
    const [, sign, whole, fraction = ""] = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?$/.exec(stored) ?? [];
    if (whole === undefined) return stored;
    const padded = fraction.padEnd(decimals, "0");
    return `${sign}${format.format(BigInt(whole))}${padded && mark}${padded}`;
  };
  return { mark, shown };
}

const DESK = notation();

export const DECIMAL_MARK = DESK.mark;

/** A number in JSON's spelling, grouped and padded to `decimals`, never rounded. Other text stays as it is. */
export const shownNumber: (stored: string, decimals?: number) => string = DESK.shown;

/** For amounts whose column is not known: if one has a fraction, all show cents. */
export const decimalsAmong = (stored: string[]) => (stored.some((one) => one.includes(".")) ? 2 : 0);
