import { Alert, Button, Code, Grid, Group, Spoiler, Stack, Text } from "@mantine/core";
import { IconEraser } from "@tabler/icons-react";
import { useState } from "react";
import { ALLOWS, type CaseHistory, type CaseStage, type History, type Item, STOPS } from "../api/generated";
import { useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { useTitle } from "../base/title";
import { duration, EXCEPTION, GLOSSARY, itemName, REVISION } from "../base/words";
import { AttachedFile } from "../cases/Attachments";
import { Comments } from "../cases/Comments";
import { Earlier } from "../cases/Earlier";
import { Stages } from "../cases/Stages";
import { PriorityText } from "../components/badges";
import { MoreMenu } from "../components/DataTable";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";
import { Explained } from "../components/Explained";
import { Loaded, Notice } from "../components/feedback";
import { CopyItemLink } from "../components/links";
import { useQueues } from "../components/queueById";
import { Section } from "../components/Section";
import { decisionOf, Standing, standingOf, whereNow } from "../components/Standing";
import { exactTime } from "../components/Time";
import { CaseNotices, useControls } from "../data/controls";
import { Facts, Values } from "../data/Values";
import { WITHHELD, waitsFor } from "./columns";
import { useItemCommands } from "./commands";
import { EraseCase } from "./EraseCase";
import { headline, isTraceback } from "./reasons";
import { Tries } from "./Tries";

const BUTTONS_SHOWN = 3;

export function TransactionDialog({ id: opened }: { id: number }) {
  const close = useClose();
  const open = useOpen();
  const can = useCan();
  const commandsFor = useItemCommands({ onLeave: close });
  const [id, setId] = useState(opened);
  const caseRead = useRead("case_history", { id });
  const ofCase = caseRead.data;
  const gone = ofCase?.stages.find(({ tries, removed, erased }) => tries.includes(id) && (removed || erased));
  // A read that fails keeps its last reply, which must not outlive an erasure.
  const read = useRead("item_history", gone ? null : { id });
  const item =
    read.error?.code === "not_found" ? undefined : read.data?.tries.find((attempt) => attempt.id === id);
  useTitle("item", item && itemName(item));
  const commands = item ? commandsFor(item) : [];
  // What cannot be undone is never one of the first buttons.
  const buttons = commands.filter(({ needs }) => needs !== "case_erase").slice(0, BUTTONS_SHOWN);
  const subject = item ?? gone;
  const title = (
    <Group gap="xs">
      {item?.reference ?? `Item ${id}`}
      {subject && <Standing of={subject} brief />}
    </Group>
  );
  const erase = can("case_erase") && (
    <Button
      variant="default"
      leftSection={<IconEraser size={15} />}
      onClick={() => open(<EraseCase id={id} />)}
    >
      Erase case…
    </Button>
  );
  if (ofCase && gone)
    return (
      <Dialog title={title} size={620}>
        <Stack>
          <Gone stage={gone} ofCase={ofCase} />
          <Section title="Timeline">
            <Tries history={{ tries: [], events: [] }} ofCase={ofCase} shown={id} onShow={setId} />
          </Section>
        </Stack>
        <Footer>
          {!gone.erased && erase}
          <Button ml="auto" onClick={close}>
            Close
          </Button>
        </Footer>
      </Dialog>
    );
  // An edit can send it to a queue that is not this person's.
  if (read.data && read.error?.code === "not_found")
    return (
      <Dialog title={title}>
        <Text>This item is no longer in a queue that you can see.</Text>
        <Footer>
          {caseRead.errorUpdateCount > 0 && erase}
          <Button onClick={close}>Close</Button>
        </Footer>
      </Dialog>
    );
  return (
    <Dialog title={title} size={1020}>
      <Loaded read={read}>
        {(history) =>
          item && (
            <Stack>
              {ofCase && <Stages history={ofCase} shown={id} onShow={setId} />}
              <Outcome item={item} />
              <Trouble item={item} />
              <Grid gap="xl">
                <Grid.Col span={7}>
                  <Details item={item} history={history} />
                </Grid.Col>
                <Grid.Col span={5}>
                  <Stack>
                    <Files item={item} history={history} />
                    <Earlier item={item} />
                    <Section title="Timeline">
                      <Tries history={history} ofCase={ofCase} shown={id} onShow={setId} />
                    </Section>
                    <Comments key={item.key} id={id} events={history.events} />
                  </Stack>
                </Grid.Col>
              </Grid>
            </Stack>
          )
        }
      </Loaded>
      <Footer>
        {buttons.map(({ label, icon: Glyph, run }) => (
          <Button
            key={label}
            variant="default"
            data-tip={label === "Verify" ? GLOSSARY.Verify : undefined}
            leftSection={<Glyph size={15} />}
            onClick={run}
          >
            {label}
          </Button>
        ))}
        <MoreMenu large of="this transaction" commands={commands.slice(buttons.length)} />
        {/* An item of a deleted queue cannot be shown, but its case can be erased. */}
        {!item && caseRead.errorUpdateCount > 0 && erase}
        <CopyItemLink id={id} />
        <Button ml="auto" onClick={close}>
          Close
        </Button>
      </Footer>
    </Dialog>
  );
}

/** Why an item has only its history left. */
function Gone({ stage, ofCase }: { stage: CaseStage; ofCase: CaseHistory }) {
  const record = ofCase.events.findLast(({ action }) => action === "case_erased");
  const erased = record
    ? `${record.actor} erased this case on ${exactTime(record.at)}: ${record.reason}`
    : STOPS.erased;
  return (
    <Alert color="gray" p="xs" className="user-text">
      {stage.erased ? erased : "This item was removed automatically."}
      <Text c="dimmed">Its data is gone. The timeline keeps who did what, and when.</Text>
    </Alert>
  );
}

/** What the tag in the title has no room for. */
function Outcome({ item }: { item: Item }) {
  const { color, icon: Glyph } = standingOf(item);
  const [decision, where] = [decisionOf(item), whereNow(item)];
  const stopped = item.status !== "retried" && item.stopped;
  return (
    (decision || where || stopped) && (
      <Alert color={color} icon={<Glyph size={18} />} p="xs" className="user-text">
        {decision && <Text fw={600}>{decision}</Text>}
        {where && <Text>Its case is now: {where}</Text>}
        {stopped && (
          <Text>
            <b>This case is stopped, and goes no further.</b> {STOPS[stopped]}
          </Text>
        )}
      </Alert>
    )
  );
}

function Trouble({ item }: { item: Item }) {
  return (
    <>
      {item.withheld && <Notice title="Withheld after a restore">{WITHHELD}</Notice>}
      {item.double_work && (
        <Notice color="red" title="Possible double work">
          An agent reported on this try after it had been given up and changed. Check the other system.
        </Notice>
      )}
      {item.exception && (
        <Notice
          color={item.status === "failed" ? "red" : "gray"}
          title={`${EXCEPTION[item.exception.kind]} exception`}
        >
          {headline(item.exception.reason)}
          {item.work_done && <Text fw={600}>The work itself was done.</Text>}
        </Notice>
      )}
      {item.abandoned_reason && (
        <Notice color={item.status === "abandoned" ? "orange" : "gray"} title="Outcome unknown">
          {item.abandoned_reason}
        </Notice>
      )}
    </>
  );
}

/** Those of this try and the ones before it, the newest first. */
function Files({ item, history }: { item: Item; history: History }) {
  const files = history.attachments.filter((file) => file.item_id <= item.id).sort((a, b) => b.id - a.id);
  return (
    files.length > 0 && (
      <Section title="Attachments">
        {files.map((file) => (
          <AttachedFile key={file.id} attachment={file} />
        ))}
      </Section>
    )
  );
}

/** What was said beyond the reason, which is often meant for a programmer. */
function Collapsible({ title, texts }: { title: string; texts: string[] }) {
  return (
    texts.length > 0 && (
      <details>
        <Text component="summary" fw={600} style={{ cursor: "pointer" }}>
          {title}
        </Text>
        <Code block mt={6} mah={320}>
          {texts.join("\n\n")}
        </Code>
      </details>
    )
  );
}

function Details({ item, history }: { item: Item; history: History }) {
  const time = (at: string | null) => at && exactTime(at);
  const took =
    item.started &&
    item.ended &&
    !item.manual &&
    ` (took ${duration((Date.parse(item.ended) - Date.parse(item.started)) / 1_000)})`;
  const queue = useQueues()?.find(({ name }) => name === item.queue);
  const controls = useControls(item.id).data;
  const logs = history.logs.filter((log) => log.item_id === item.id).map((log) => log.text);
  const { reason = "", details } = item.exception ?? {};
  const said = [headline(reason) !== reason.trim() && reason, details].filter((text): text is string =>
    Boolean(text),
  );
  const isNote = item.exception?.kind === "business" && !said.some(isTraceback);
  return (
    <Stack gap="md">
      <CaseNotices controls={controls} open={ALLOWS.edit(item)} />
      {isNote && said.length > 0 && (
        <Spoiler maxHeight={64} showLabel="Show all" hideLabel="Show less" className="user-text">
          {said.join("\n")}
        </Spoiler>
      )}
      <Section title={<Explained term="Specific data" />}>
        <Values
          json={item.data}
          schema={queue?.specific_schema}
          queue={item.queue}
          changes={controls?.changes}
          empty="None."
        />
      </Section>
      {item.output && (
        <Section title="Output">
          <Values json={item.output} schema={queue?.output_schema} queue={item.queue} empty="None." />
        </Section>
      )}
      {item.analytics && (
        <Section title="Analytics">
          <Values json={item.analytics} schema={queue?.analytics_schema} empty="None." />
        </Section>
      )}
      <Collapsible title="Technical details" texts={isNote ? [] : said} />
      <Collapsible title="Log" texts={logs} />
      <Section title="Details">
        <Facts
          explained
          rows={[
            ["Queue", item.queue],
            ["Decision", item.decision],
            ["Reference", item.reference, item.reference ?? undefined],
            ["Priority", <PriorityText key="priority" priority={item.priority} />],
            [
              "Deadline",
              item.deadline &&
                `${time(item.deadline)}${item.late ? " (late)" : item.at_risk ? " (at risk)" : ""}`,
            ],
            ["Postpone", time(item.postpone)],
            ["Progress", item.progress],
            ["Assigned to", item.owner],
            ["Agent", item.agent && `${item.agent}${item.manual ? " (done by hand)" : ""}`],
            ["Created", time(item.created)],
            ["Started", time(item.started)],
            ["Ended", item.ended && `${time(item.ended)}${took || ""}`],
            ["Revision", item.revision !== "none" && REVISION[item.revision]],
            ["Reviewer", item.reviewer],
            ["Lock", item.blocked ? waitsFor(item) : item.lock_key],
            ["Process", item.process],
            ["Runs as", item.run_as],
            ["Source", item.source.description],
            ["Id", item.id, String(item.id)],
            ["Key", item.key, item.key],
          ]}
        />
      </Section>
    </Stack>
  );
}
