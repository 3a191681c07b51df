import { Stack, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { type KeyboardEvent, useState } from "react";
import type { Item } from "../api/generated";
import { useRead } from "../api/hooks";
import { StatusTag } from "../components/badges";
import { Dialog, useOpen } from "../components/dialogs";
import { Problem } from "../components/Page";
import { counted } from "../components/words";
import { membersOf, plain, summary } from "../data/json";
import { itemName } from "../transactions/columns";
import { TransactionDialog } from "../transactions/TransactionDialog";

const RESULTS_SHOWN = 30;

/** The value that matched, or else the start of the data. */
function excerpt(item: Item, search: string): string {
  const values = [...membersOf(item.data), ...membersOf(item.output)].map(({ name, raw }) => [
    name,
    plain(raw),
  ]);
  const found = [...values, ["Exception", item.exception?.reason]].find(([, value]) =>
    value?.toLowerCase().includes(search.toLowerCase()),
  );
  return found ? found.join(": ") : summary(item.data);
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, button")];
  if (step) stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
}

export function SearchDialog() {
  const open = useOpen();
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 250);
  const read = useRead(
    "item_list",
    search ? { search, sort: "id", descending: true, limit: RESULTS_SHOWN } : null,
    { once: true },
  );
  const { items = [], total = 0 } = read.data ?? {};
  const view = (item?: Item) => item && open(<TransactionDialog id={item.id} />);
  const current = search === typed.trim() && !read.isFetching;
  return (
    <Dialog title="Search all queues" size={780}>
      <Stack gap={6} onKeyDown={moveFocus}>
        <TextInput
          data-autofocus
          aria-label="Search all queues"
          placeholder="Any part of a reference, a value or an exception"
          leftSection={<IconSearch size={15} />}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && current && view(items[0])}
        />
        <Problem failure={read.error} />
        <Text size="xs" c="dimmed" role="status" mih={18}>
          {typed.trim() &&
            (current
              ? `${counted(total, "transaction")} found${total > items.length ? `; these are the newest ${items.length}` : ""}`
              : "Searching…")}
        </Text>
        <div>
          {items.map((item) => (
            <UnstyledButton key={item.id} className="search-result" onClick={() => view(item)}>
              <span>
                <StatusTag status={item.status} />
              </span>
              <Text span fw={600} truncate>
                {itemName(item)}
              </Text>
              <Text span truncate>
                {excerpt(item, search)}
              </Text>
              <Text span c="dimmed" truncate ta="right">
                {item.queue}
              </Text>
            </UnstyledButton>
          ))}
        </div>
      </Stack>
    </Dialog>
  );
}
