import { Anchor } from "@mantine/core";
import { IconAlertTriangle, IconCircleCheck, IconQuestionMark, IconX } from "@tabler/icons-react";
import type { Cause, ItemQuery } from "../api/generated";
import { useRead } from "../api/hooks";
import { EXCEPTION, number } from "../base/words";
import { Tag } from "../components/badges";
import { DataTable } from "../components/DataTable";
import { Empty, Loaded } from "../components/feedback";
import { Section } from "../components/Section";
import { Time } from "../components/Time";
import { MatchingMenu } from "../transactions/MatchingMenu";

export const NOTHING = (
  <Empty
    icon={IconCircleCheck}
    title="Nothing needs attention here"
    about="Failed and Abandoned items wait here until somebody resubmits, finishes, verifies or removes them."
  />
);

export const causeName = (cause: Cause) =>
  cause.kind ? cause.pattern : "The work may or may not have been done";

export function Causes({ filter, onOpen }: { filter: ItemQuery; onOpen: (cause: Cause) => void }) {
  const table = (label: string, causes: Cause[]) =>
    causes.length > 0 && (
      <Section title={label}>
        <DataTable
          label={label}
          rows={causes.map((cause) => ({ ...cause, id: cause.cause }))}
          columns={[
            { title: "Items", numeric: true, minWidth: 60, cell: ({ count }) => <b>{number(count)}</b> },
            {
              title: "Kind",
              minWidth: 116,
              cell: ({ kind }) =>
                kind ? (
                  <Tag color="red" icon={IconX}>
                    {EXCEPTION[kind]}
                  </Tag>
                ) : (
                  <Tag color="orange" icon={IconQuestionMark}>
                    Abandoned
                  </Tag>
                ),
            },
            {
              title: "Cause",
              share: 80,
              cell: (cause) => (
                <>
                  {cause.double_work > 0 && (
                    <Tag color="red" icon={IconAlertTriangle}>
                      {number(cause.double_work)} possibly worked twice
                    </Tag>
                  )}{" "}
                  <Anchor
                    component="button"
                    className="cell-link"
                    data-tip={`For example: ${cause.example}`}
                    onClick={() => onOpen(cause)}
                  >
                    {causeName(cause)}
                  </Anchor>
                </>
              ),
            },
            { title: "First seen", minWidth: 84, cell: (cause) => <Time at={cause.first_seen} /> },
            { title: "Last seen", minWidth: 84, cell: (cause) => <Time at={cause.last_seen} /> },
          ]}
          onOpen={onOpen}
          actions={(group) => (
            <MatchingMenu
              filter={{ ...filter, cause: group.cause }}
              count={group.count}
              of={causeName(group)}
              verb="Remove"
            />
          )}
        />
      </Section>
    );
  return (
    <Loaded read={useRead("cause_list", filter)}>
      {({ causes }) =>
        causes.length === 0 ? (
          NOTHING
        ) : (
          <div className="scrolling stacked">
            {table(
              "Outcome unknown",
              causes.filter((cause) => !cause.kind),
            )}
            {table(
              "Failures",
              causes.filter((cause) => cause.kind),
            )}
          </div>
        )
      }
    </Loaded>
  );
}
