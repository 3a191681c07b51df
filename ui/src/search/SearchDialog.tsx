import "./search.css";
import { Mark, Stack, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useDebouncedValue, useDidUpdate } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { Fragment, type KeyboardEvent, useState } from "react";
import type { Item } from "../api/generated";
import { useRead } from "../api/hooks";
import { useOnLeave, useViewItem } from "../base/navigation";
import { counted, itemName } from "../base/words";
import { PAGE_SIZE, Pager } from "../components/DataTable";
import { Dialog, useClose } from "../components/dialogs";
import { Problem } from "../components/feedback";
import { useQueues } from "../components/queueById";
import { decisionOf, Standing, whereNow } from "../components/Standing";
import { useLabelledValues, Value } from "../data/Values";
import { useDesk } from "../desk/desk";
import { excerptOf } from "./excerpt";

const LEADING_FIELDS = 4;
/** A search reads every item, which is too much to repeat at each write of a robot. */
const REREAD_SECONDS = 2;

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, .search-hit")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

export function SearchDialog() {
  const close = useClose();
  const view = useViewItem();
  useOnLeave(close);
  // Taking an item leaves no page if Work is the one below.
  const lease = useDesk().held?.lease;
  useDidUpdate(() => void (lease && close()), [lease]);

  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 250);
  const [paging, setPaging] = useState({ page: 1, size: PAGE_SIZE });
  const rows = { limit: paging.size, offset: (paging.page - 1) * paging.size };
  const read = useRead("item_list", search ? { search, sort: "id", descending: true, ...rows } : null, {
    everySeconds: REREAD_SECONDS,
  });
  const { items = [], total = 0 } = read.data ?? {};
  const current = search === typed.trim() && !read.isPending && !read.isPlaceholderData;
  return (
    <Dialog title="Search all queues" size={860}>
      <Stack gap={6} onKeyDown={moveFocus}>
        <TextInput
          data-autofocus
          aria-label="Search all queues"
          placeholder="Any part of a reference, a value or an exception"
          leftSection={<IconSearch size={15} />}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setPaging({ ...paging, page: 1 });
          }}
          onKeyDown={(event) => event.key === "Enter" && current && items[0] && view(items[0].id)}
        />
        <Problem failure={read.error} />
        <Text size="xs" c="dimmed" role="status" mih={18}>
          {typed.trim() && !read.error && (current ? `${counted(total, "case")} found` : "Searching…")}
        </Text>
        <div key={paging.page} style={{ maxHeight: "calc(100vh - 280px)", overflowY: "auto" }}>
          {items.map((item) => (
            <Hit key={item.id} item={item} search={search} onOpen={() => view(item.id)} />
          ))}
        </div>
        {total > PAGE_SIZE && <Pager total={total} paging={paging} onChange={setPaging} />}
      </Stack>
    </Dialog>
  );
}

function Hit({ item, search, onOpen }: { item: Item; search: string; onOpen: () => void }) {
  const schema = useQueues()?.find(({ name }) => name === item.queue)?.specific_schema;
  const values = useLabelledValues(item.data, schema, item.queue);
  const leading = values
    .filter(({ text }) => text !== "" && text !== item.reference)
    .slice(0, LEADING_FIELDS);
  const excerpt = excerptOf(item, search);
  const where = whereNow(item);
  const outcome = [decisionOf(item), where && `Now: ${where}`].filter(Boolean).join(" · ");
  return (
    <UnstyledButton className="search-hit" onClick={onOpen}>
      <Standing of={item} brief />
      <Text span truncate>
        <b>{itemName(item)}</b>
        {leading.map(({ name, raw, text, decimals }) => (
          <Fragment key={name}>
            {" · "}
            <Value {...{ raw, decimals }} text={`${text.slice(0, 40)}${text.length > 40 ? "…" : ""}`} />
          </Fragment>
        ))}
      </Text>
      <Text span c="dimmed" truncate>
        {item.queue}
      </Text>
      {outcome && (
        <Text span size="xs" truncate className="excerpt">
          {outcome}
        </Text>
      )}
      {!excerpt && item.id !== item.case && (
        <Text span size="xs" c="dimmed" truncate className="excerpt">
          Found earlier in this case
        </Text>
      )}
      {excerpt && (
        <Text span size="xs" c="dimmed" truncate className="excerpt">
          {values.find(({ name }) => name === excerpt.name)?.label ?? excerpt.name}: {excerpt.before}
          <Mark>{excerpt.match}</Mark>
          {excerpt.after}
        </Text>
      )}
    </UnstyledButton>
  );
}
