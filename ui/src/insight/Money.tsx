import type { Total } from "../api/generated";
import { counted, grouped } from "../base/words";

const CURRENCIES_SHOWN = 3;

/** A line for each currency. They are never added together. */
export function Money({ totals = [] }: { totals?: Total[] }) {
  const spelled = ({ by, sum }: Total) =>
    by || totals.length > 1 ? `${grouped(sum)} ${by ?? "no currency"}` : grouped(sum);
  const unread = totals.reduce((count, total) => count + total.unread, 0);
  const shown = totals.length > CURRENCIES_SHOWN + 1 ? totals.slice(0, CURRENCIES_SHOWN) : totals;
  const rest = totals.slice(shown.length);
  return (
    totals.length > 0 && (
      <span className="money">
        {shown.map((total) => (
          <span key={JSON.stringify(total.by)}>{spelled(total)}</span>
        ))}
        {rest.length > 0 && (
          <span className="explained" data-tip={rest.map(spelled).join(" · ")}>
            and {rest.length} more
          </span>
        )}
        {unread > 0 && (
          <span
            data-tone="warn"
            data-tip={`Left out: ${counted(unread, "amount")} that cannot be read as a number`}
          >
            {unread} left out
          </span>
        )}
      </span>
    )
  );
}
