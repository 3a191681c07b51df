import type { Row } from "../api/generated";
import { shownNumber } from "../base/numbers";
import { decimalsOf, labelOf, useShownFields } from "./fields";

/** A row's first values on one line, for lists that span queues. */
export function Leading({ row }: { row: Pick<Row, "queue" | "leading" | "leading_is_number"> }) {
  const list = useShownFields(row.queue);
  const values = row.leading.map(([name, text], at) => ({
    label: `${at > 0 ? " · " : ""}${labelOf(list?.fields ?? [], name)}: `,
    decimals: row.leading_is_number[at] ? decimalsOf(list, name) : undefined,
    ...{ name, text },
  }));
  const shown = ({ text, decimals }: (typeof values)[number]) =>
    decimals === undefined ? text : shownNumber(text, decimals);
  return (
    <span data-tip={values.map((value) => value.label + shown(value)).join("")}>
      {values.map((value) => (
        <span key={value.name}>
          {value.label}
          <span data-stored={value.decimals === undefined ? undefined : value.text}>{shown(value)}</span>
        </span>
      ))}
    </span>
  );
}
