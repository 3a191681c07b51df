import type { MouseEvent } from "react";
import type { Total } from "../api/generated";
import { decimalsAmong, shownNumber } from "../base/numbers";
import { counted, number } from "../base/words";
import { Amount } from "../components/Amount";
import { decimalsOf, useShownFields } from "../data/fields";

const CURRENCIES_SHOWN = 3;

/** The usual decimals of a queue's amount, or else those that its sums suggest. */
export function useMoneyDecimals(queue: string | undefined, totals: Total[]): number {
  const list = useShownFields(totals.length > 0 ? queue : undefined);
  return decimalsOf(list, list?.amount) ?? decimalsAmong(totals.map(({ sum }) => sum));
}

interface LeftOutProps {
  count: number;
  /** Lists them. */
  onOpen?: () => void;
  /** It lies in a button, which can hold no other. */
  nested?: boolean;
}

export function LeftOut({ count, onOpen, nested }: LeftOutProps) {
  const Tag = onOpen && !nested ? "button" : "span";
  const open = (event: MouseEvent) => {
    event.stopPropagation();
    onOpen?.();
  };
  return (
    count > 0 && (
      <Tag
        data-tone="warn"
        data-tip={`Left out: ${counted(count, "amount")} that cannot be read as a number`}
        {...(onOpen && { className: "left-out", onClick: open })}
      >
        {number(count)} left out
      </Tag>
    )
  );
}

interface Props extends Omit<LeftOutProps, "count"> {
  queue?: string;
  totals?: Total[];
}

/** A line for each currency. They are never added together. */
export function Money({ queue, totals = [], ...leftOut }: Props) {
  const decimals = useMoneyDecimals(queue, totals);
  const currency = ({ by }: Total) => (by || totals.length > 1 ? ` ${by ?? "no currency"}` : "");
  const shown = totals.length > CURRENCIES_SHOWN + 1 ? totals.slice(0, CURRENCIES_SHOWN) : totals;
  const rest = totals.slice(shown.length).map((total) => shownNumber(total.sum, decimals) + currency(total));
  return (
    totals.length > 0 && (
      <span className="money">
        {shown.map((total) => (
          <span key={JSON.stringify(total.by)}>
            <Amount stored={total.sum} decimals={decimals} />
            {currency(total)}
          </span>
        ))}
        {rest.length > 0 && (
          <span className="explained" data-tip={rest.join(" · ")}>
            and {rest.length} more
          </span>
        )}
        <LeftOut count={totals.reduce((count, { unread }) => count + unread, 0)} {...leftOut} />
      </span>
    )
  );
}
