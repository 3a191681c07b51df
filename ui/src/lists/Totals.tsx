import { Group, NativeSelect, Text } from "@mantine/core";
import type { Field } from "../api/generated";
import { useRead } from "../api/hooks";
import { useAddress } from "../base/navigation";
import { decimalsAmong } from "../base/numbers";
import { counted } from "../base/words";
import { Amount } from "../components/Amount";
import { decimalsOf, fieldNamed, isNumber, labelOf, sameName } from "../data/fields";
import { type List, sumsOnlyLive } from "./useList";

const options = (fields: Field[]) => fields.map(({ name, title }) => ({ value: name, label: title ?? name }));

/** The exact sum of a field over all that matches, on every page. */
export function Totals({ list }: { list: List }) {
  const { fields, fieldList, declared, currency, query, split, setSplit } = list;
  const summable = fields.filter(
    (field, index) => isNumber(field) || index >= declared || sameName(field.name, fieldList?.amount ?? ""),
  );
  const amount = fieldNamed(summable, fieldList?.amount);
  const usual = amount ?? fieldNamed(summable.filter(isNumber), "Amount");
  const [sum, setSum] = useAddress("sum", usual?.name ?? "");
  const by = split || currency;
  const read = useRead("item_totals", sum ? { ...query, sum, by } : null, { costly: true });
  if (summable.length === 0) return null;

  // The last filter's sums must not stand under this one's rows.
  const totals = read.isPlaceholderData ? undefined : read.data?.totals;
  const unread = totals?.reduce((count, { unread }) => count + unread, 0) ?? 0;
  const mixed = totals && read.data?.mixes_currencies;
  const decimals = decimalsOf(fieldList, sum) ?? decimalsAmong(totals?.map(({ sum }) => sum) ?? []);
  return (
    <div className="totals">
      <Group gap={6} wrap="nowrap" flex="none">
        <Text
          c="dimmed"
          className="explained"
          data-tip="Of all that matches, on every page. An item with several tries counts once."
        >
          Sum of
        </Text>
        <NativeSelect
          size="xs"
          w={130}
          aria-label="Field to add up"
          data={[{ value: "", label: "Choose…" }, ...options(summable)]}
          value={sum}
          onChange={(event) => setSum(event.target.value)}
        />
        {sum && (
          <NativeSelect
            size="xs"
            w={130}
            aria-label="Split the sum by"
            data={[
              ...(currency ? [] : [{ value: "", label: "in all" }]),
              ...options(fields).map(({ value, label }) => ({ value, label: `by ${label}` })),
            ]}
            value={fieldNamed(fields, by)?.name ?? ""}
            onChange={(event) => setSplit(event.target.value || null)}
          />
        )}
      </Group>
      {sum && (
        <div className="sums" role="status" aria-label="Sums">
          {read.error ? (
            <span data-tone="bad">{read.error.message}</span>
          ) : (
            !totals && <span data-tone="quiet">Adding up…</span>
          )}
          {mixed && (
            <span data-tone="warn">
              These ignore {labelOf(fields, currency ?? "Currency")}. Filter by it to keep currencies apart.
            </span>
          )}
          {totals?.map((total) => (
            <span key={JSON.stringify(total.by)} data-sum data-tip={counted(total.items, "item")}>
              {(by || total.by || totals.length > 1) && (
                <span data-tone="quiet">{total.by ?? "(blank)"} </span>
              )}
              <b>
                <Amount stored={total.sum} decimals={decimals} />
              </b>
            </span>
          ))}
          {unread > 0 && (
            <span data-tone="warn">
              {counted(unread, "value")} could not be read, and {unread === 1 ? "is" : "are"} left out.{" "}
              <button type="button" className="left-out" onClick={() => list.setUnread(sum)}>
                Show {unread === 1 ? "it" : "them"}
              </button>
            </span>
          )}
          {totals && sumsOnlyLive(query) && (
            <span data-tone="quiet">Without deleted items and earlier tries</span>
          )}
        </div>
      )}
    </div>
  );
}
