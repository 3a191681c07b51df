import { ActionIcon, CopyButton, Text, Tooltip } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Json } from "../api/generated";
import { membersOf, plain, pretty } from "./json";

export function Copy({ what, value }: { what: string; value: string }) {
  return (
    <CopyButton value={value}>
      {({ copied, copy }) => (
        <Tooltip label={copied ? "Copied" : "Copy"}>
          <ActionIcon size="sm" aria-label={copied ? `Copied ${what}` : `Copy ${what}`} onClick={copy}>
            {copied ? <IconCheck size={15} /> : <IconCopy size={15} />}
          </ActionIcon>
        </Tooltip>
      )}
    </CopyButton>
  );
}

/** Names with their values. Rows with nothing to say are left out. */
export function Facts({ rows }: { rows: [name: string, value: ReactNode, copy?: string][] }) {
  return (
    <dl className="facts">
      {rows.map(
        ([name, value, copy]) =>
          value != null &&
          value !== false && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <span className="user-text">{value}</span>
                {copy && <Copy what={name} value={copy} />}
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** A JSON object's fields, each with a copy button. */
export function Values({ json, empty }: { json: Json | null; empty: string }) {
  const members = membersOf(json);
  if (members.length === 0) return <Text c="dimmed">{empty}</Text>;
  return (
    <Facts
      rows={members.map(({ name, raw }) => [name, /^[{[]/.test(raw) ? pretty(raw) : plain(raw), plain(raw)])}
    />
  );
}
