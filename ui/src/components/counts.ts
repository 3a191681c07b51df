// What is typed into a setting's number box. Items' values are read by the engine, never here.

import { DECIMAL_MARK } from "../base/numbers";

/** The value is NaN while there is a problem. No request carries that, so the form cannot be saved. */
export interface Count {
  value: number;
  problem?: string;
}

const refused = (problem: string): Count => ({ value: Number.NaN, problem });

/** Far above any setting, and within the engine's integers. The engine judges the narrower ranges. */
const MOST_WHOLE = 1_000_000;
const MOST_SPAN = 2 ** 31;

export function readWhole(text: string, min = 0, max = MOST_WHOLE): Count {
  const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
  if (value >= min && value <= max) return { value };
  if (max < MOST_WHOLE || value > max) return refused(`Write a whole number from ${min} to ${max}.`);
  return refused(`Write a whole number${min > 0 ? ` from ${min} up` : ""}, in digits only.`);
}

/** A count of units, each `size` of the `stored` unit, with either decimal mark. */
export function readSpan(text: string, size: number, stored: string): Count {
  const typed = text.trim();
  const [, whole = "", fraction = ""] = /^(\d*)(?:[.,](\d*))?$/.exec(typed) ?? [];
  if (whole + fraction === "") return refused(`Write a number, such as 2 or 1${DECIMAL_MARK}5.`);
  if (/^[1-9]\d{0,2}$/.test(whole) && fraction.length === 3) {
    const decimals = fraction.endsWith("0") ? fraction.replace(/0+$/, "") : `${fraction}0`;
    const small = decimals ? whole + DECIMAL_MARK + decimals : whole;
    return refused(`${typed} can be read in two ways. Write ${whole}${fraction} or ${small}.`);
  }
  // As floats, 1.1 hours would be 66.00000000000001 minutes.
  const [scaled, scale] = [BigInt(whole + fraction) * BigInt(size), 10n ** BigInt(fraction.length)];
  if (scaled % scale !== 0n) return refused(`This must come to a whole number of ${stored}.`);
  const value = Number(scaled / scale);
  return value > MOST_SPAN ? refused("This is too long a time.") : { value };
}
