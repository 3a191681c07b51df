import { Button, Group, SegmentedControl, Stack, Switch, useMantineColorScheme } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { PasswordForm } from "../accounts/passwords";
import { call, startAtLogin } from "../api/backend";
import type { Settings } from "../api/generated";
import { attempt, notifySuccess, refresh, useAction, useRead } from "../api/hooks";
import { useCan, useSession } from "../base/session";
import { ROLE } from "../base/words";
import { CalendarSettings } from "../calendar/CalendarSettings";
import { AtWorkstation } from "../components/AtWorkstation";
import { revealError, useOpen } from "../components/dialogs";
import { Notice, Problem } from "../components/feedback";
import { WholeInput } from "../components/inputs";
import { Section } from "../components/Section";
import { Facts } from "../data/Values";
import { Page } from "../layout/Page";
import { ApiSettings } from "./ApiSettings";
import { BackupSettings } from "./BackupSettings";
import { DeskSettings } from "./DeskSettings";
import { NetworkSettings } from "./NetworkSettings";
import { SpareSettings } from "./SpareSettings";
import { AskBeforeLeaving, useChanges } from "./unsaved";

const THEMES = [
  { value: "auto", label: "As the system" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
] as const;

export function SettingsPage() {
  const open = useOpen();
  const { name, role, account, folder, version } = useSession();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const stored = useRead("settings_get", useCan()("settings_get") ? {} : null).data;
  const [changes, setChanges] = useChanges(stored);
  const action = useAction();
  const part = stored && {
    settings: { ...stored, ...changes },
    set: (change: Partial<Settings>) => setChanges({ ...changes, ...change }),
  };
  const save = async () => {
    await call("settings_update", changes);
    await refresh();
    setChanges({});
    notifySuccess("Saved.");
  };
  const discard = () => {
    setChanges({});
    action.clear();
  };
  const actions = Object.keys(changes).length > 0 && (
    <>
      <AskBeforeLeaving save={save} discard={discard} />
      <Button variant="default" onClick={discard}>
        Discard
      </Button>
      <Button loading={action.busy} onClick={async () => (await action.run(save)) || revealError(document)}>
        Save
      </Button>
    </>
  );
  return (
    <Page title="Settings" actions={actions}>
      <Problem failure={action.failure} />
      <div className="scrolling">
        <Stack maw={720} gap="xl" pb="md">
          <Section title="Theme">
            <Group>
              <SegmentedControl
                aria-label="Theme"
                data={[...THEMES]}
                value={colorScheme}
                onChange={setColorScheme}
              />
            </Group>
          </Section>
          {account !== null && (
            <Section title="Your account">
              <Group>
                <Button variant="default" onClick={() => open(<PasswordForm />)}>
                  Change password…
                </Button>
              </Group>
            </Section>
          )}
          {part && <SpareSettings />}
          <CalendarSettings />
          <AtWorkstation needs="settings_update">
            People, connections, backups and limits are managed
          </AtWorkstation>
          {part && (
            <>
              <DeskSettings {...part} />
              <ApiSettings {...part} />
              <NetworkSettings {...part} />
              <BackupSettings
                {...part}
                saveFirst={"backup_folder" in changes || "backups_kept" in changes ? save : null}
              />
              <StartAtLogin />
              <Section title="Limits">
                <WholeInput
                  label="Largest schema, in KB"
                  description="A schema is a queue's list of fields, with their rules. Raise this only if one is refused for its size."
                  value={part.settings.max_schema_kb}
                  onChange={(max_schema_kb) => part.set({ max_schema_kb })}
                />
              </Section>
            </>
          )}
          <Section title="This installation">
            <Facts
              rows={[
                ["Working as", `${name} (${ROLE[role].toLowerCase()})`],
                ["Data folder", folder, folder],
                ["Version", version],
              ]}
            />
          </Section>
        </Stack>
      </div>
    </Page>
  );
}

function StartAtLogin() {
  const on = useQuery({ queryKey: ["start at login"], queryFn: () => startAtLogin() }).data;
  const sleepProblem = useRead("hosting_get", {}).data?.sleep_problem;
  return (
    <Section title="Unattended work">
      <Switch
        label="Start Worktray at login"
        description="It starts in the tray if it has work to do by itself."
        checked={on ?? false}
        onChange={(event) => attempt(() => startAtLogin(event.target.checked))}
      />
      {sleepProblem && <Notice>{sleepProblem}</Notice>}
    </Section>
  );
}
