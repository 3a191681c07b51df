import { Button, Group, Input, Text, Textarea } from "@mantine/core";
import { DatePicker } from "@mantine/dates";
import { useState } from "react";
import { call } from "../api/backend";
import type { SiteCalendar } from "../api/generated";
import { invalid, notifySuccess, useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { linesOf } from "../base/words";
import { clockAt } from "../base/zone";
import { FormDialog, useOpen } from "../components/dialogs";
import { Section } from "../components/Section";
import { Facts } from "../data/Values";
import { asLine, holidayIn } from "./holidays";
import { checkedTimes, DaysInput, daysInWords, HoursInput } from "./week";

const HOLIDAYS_SHOWN = 3;

export function CalendarSettings() {
  const open = useOpen();
  const mayChange = useCan()("calendar_set");
  const calendar = useRead("calendar_get", {}).data;
  if (!calendar) return null;
  const { days, from, until, holidays } = calendar;
  const today = clockAt(Date.now()).format("YYYY-MM-DD");
  const coming = holidays.filter(({ date }) => date >= today).map(asLine);
  const more = coming.length > HOLIDAYS_SHOWN ? [`and ${coming.length - HOLIDAYS_SHOWN} more`] : [];
  return (
    <Section title="Working time">
      <Text c="dimmed">
        SLAs, forecasts, triggers and schedules can keep to these, by the workstation's clock.
      </Text>
      <Facts
        rows={[
          ["Working hours", `${daysInWords(days)}, ${from} to ${until}`],
          ["Coming holidays", [...coming.slice(0, HOLIDAYS_SHOWN), ...more].join("\n") || "None entered"],
        ]}
      />
      {mayChange && (
        <Group>
          <Button variant="default" onClick={() => open(<CalendarForm stored={calendar} />)}>
            Change working time…
          </Button>
        </Group>
      )}
    </Section>
  );
}

function CalendarForm({ stored }: { stored: SiteCalendar }) {
  const [days, setDays] = useState(stored.days);
  const [hours, setHours] = useState({ from: stored.from, until: stored.until });
  const [text, setText] = useState(stored.holidays.map(asLine).join("\n"));
  const lines = linesOf(text);
  const holidays = lines.flatMap((line) => holidayIn(line) ?? []);
  const dates = [...new Set(holidays.map(({ date }) => date))];

  const pick = (picked: string[]) => {
    const kept = lines.filter((line) => {
      const date = holidayIn(line)?.date;
      return !date || picked.includes(date);
    });
    const added = picked.filter((date) => !dates.includes(date)).map((date) => asLine({ date, name: "" }));
    setText([...kept, ...added].join("\n"));
  };
  const save = async () => {
    const [from, until] = checkedTimes("until", [hours.from, hours.until]);
    const unread = lines.find((line) => !holidayIn(line));
    if (unread)
      throw invalid("holidays", `“${unread}” needs one date, written like 25 Dec 2027 or 2027-12-25.`);
    await call("calendar_set", { days, from, until, holidays, version: stored.version });
    notifySuccess("Saved the working time.");
  };

  return (
    <FormDialog
      title="Working time"
      size={640}
      confirm="Save"
      fields={["days", "until", "holidays"]}
      notes={<Text c="dimmed">Items that already have a deadline keep it.</Text>}
      onSubmit={save}
    >
      {({ errorAt }) => (
        <>
          <DaysInput label="Working days" value={days} error={errorAt("days")} onChange={setDays} />
          <HoursInput value={hours} error={errorAt("until")} onChange={setHours} />
          <Input.Wrapper
            label="Holidays"
            labelElement="div"
            description="Click the days, or type or paste them one to a line, with a name if you like."
            error={errorAt("holidays")}
          >
            <Group align="flex-start" wrap="nowrap" my={6}>
              <DatePicker type="multiple" weekendDays={[]} value={dates} onChange={pick} />
              <Textarea
                aria-label="Holidays"
                flex={1}
                rows={12}
                placeholder={"25 Dec 2027 Christmas Day\n2028-01-01 New Year"}
                value={text}
                onChange={(event) => setText(event.target.value)}
              />
            </Group>
          </Input.Wrapper>
        </>
      )}
    </FormDialog>
  );
}
