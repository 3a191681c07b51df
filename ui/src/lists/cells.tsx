import { Anchor } from "@mantine/core";
import { openLink } from "../api/backend";
import {
  type Field,
  type FieldList,
  HEADINGS,
  type ListColumn,
  STOPS,
  type SystemColumn,
} from "../api/generated";
import { attempt } from "../api/hooks";
import { useViewItem } from "../base/navigation";
import { yesOrNo } from "../base/words";
import { Amount } from "../components/Amount";
import type { Column } from "../components/column";
import { whereNow } from "../components/Standing";
import { decimalsOf, fieldNamed, isNumber } from "../data/fields";
import { Leading } from "../data/Leading";
import { COLUMNS } from "../transactions/columns";
import { keyOf } from "./layout";
import type { ListRow } from "./rows";

function Reference({ row: { id, reference } }: { row: ListRow }) {
  const view = useViewItem();
  return (
    reference && (
      <Anchor component="button" className="cell-link" data-tip={reference} onClick={() => view(id)}>
        {reference}
      </Anchor>
    )
  );
}

/** In the order in which they are offered. */
export const SYSTEM_COLUMNS: Record<SystemColumn, Column<ListRow>> = {
  ...COLUMNS,
  reference: { ...COLUMNS.reference, cell: (row) => <Reference row={row} /> },
  specific_data: {
    ...HEADINGS.specific_data,
    tip: "The item's first values.",
    cell: (row) => <Leading row={row} />,
  },
  reason: { ...HEADINGS.reason, cell: (row) => row.exception?.reason ?? row.abandoned_reason },
  retry_number: { ...HEADINGS.retry_number, numeric: true, cell: (row) => row.retry_number },
  queue: { ...HEADINGS.queue, cell: (row) => row.queue },
  id: { ...HEADINGS.id, numeric: true, cell: (row) => row.id },
  decision: { ...HEADINGS.decision, cell: (row) => row.decision },
  decision_reason: { ...HEADINGS.decision_reason, cell: (row) => row.decision_reason },
  decided_by: { ...HEADINGS.decided_by, cell: (row) => row.decision && row.agent },
  now_at: {
    ...HEADINGS.now_at,
    tip: "Where a case that was passed on is now, or that it is stopped.",
    cell: (row) => (row.stopped ? `Stopped. ${STOPS[row.stopped]}` : whereNow(row)),
  },
};

function shownAs(field: Field | undefined, text: string) {
  if (field?.kind === "boolean") return yesOrNo(text) ?? text;
  // A cell that was cut short would lead somewhere else.
  if (field?.kind !== "link" || !/^https?:\/\//i.test(text) || text.endsWith("…")) return text;
  return (
    <Anchor
      component="button"
      className="cell-link"
      data-tip={text}
      onClick={() => attempt(() => openLink(text))}
    >
      {text}
    </Anchor>
  );
}

const UNREAD = "This is stored as text that cannot be read as a number, so it is in no sum.";

export function tableColumn(
  column: ListColumn,
  fields: Field[],
  amounts?: Pick<FieldList, "decimals">,
): Column<ListRow> {
  const key = keyOf(column);
  const placed = { key, width: column.width ?? undefined, share: undefined, minWidth: undefined };
  if (column.system) return { ...SYSTEM_COLUMNS[column.system], ...placed };
  const field = fieldNamed(fields, column.field);
  const decimals = decimalsOf(amounts, column.field);
  const numeric = isNumber(field) || decimals !== undefined;
  return {
    ...placed,
    title: field?.title ?? column.field ?? "",
    tip: field?.description ?? undefined,
    sort: key,
    numeric: numeric || undefined,
    cell: ({ values, numbers }) => {
      const text = values[key] ?? "";
      if (!numeric || text === "") return shownAs(field, text);
      if (numbers.includes(key)) return <Amount stored={text} decimals={decimals} />;
      return (
        <span className="unread" data-tip={UNREAD}>
          {text}
        </span>
      );
    },
  };
}
