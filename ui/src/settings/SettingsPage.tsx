import { Button, Group, SegmentedControl, Stack, useMantineColorScheme } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Settings } from "../api/generated";
import { tell, useAction, useRead } from "../api/hooks";
import { useSession } from "../app/session";
import { WholeInput } from "../components/inputs";
import { Loaded, Page, Section } from "../components/Page";
import { Facts } from "../data/Values";

export function SettingsPage() {
  const { user, folder, version } = useSession();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const settings = useRead("settings_get", {});
  return (
    <Page title="Settings">
      <Stack maw={680} gap="lg" pb="md">
        <Section title="Theme">
          <Group>
            <SegmentedControl
              aria-label="Theme"
              data={[
                { value: "auto", label: "As the system" },
                { value: "light", label: "Light" },
                { value: "dark", label: "Dark" },
              ]}
              value={colorScheme}
              onChange={setColorScheme}
            />
          </Group>
        </Section>
        <Loaded read={settings}>{(settings) => <Limits settings={settings} />}</Loaded>
        <Section title="This installation">
          <Facts
            rows={[
              ["Working as", user],
              ["Data folder", folder, folder],
              ["Version", version],
            ]}
          />
        </Section>
      </Stack>
    </Page>
  );
}

function Limits({ settings }: { settings: Settings }) {
  const [kb, setKb] = useState(settings.max_schema_kb);
  const action = useAction();
  const save = async () => {
    await call("settings_update", { ...settings, max_schema_kb: kb });
    tell("Saved.");
  };
  return (
    <Section title="Limits">
      <WholeInput
        label="Largest schema, in KB"
        description="Raise it only if a queue's schema is refused for its size."
        value={kb}
        onChange={setKb}
        error={action.failure?.message}
      />
      {kb !== settings.max_schema_kb && (
        <Group>
          <Button loading={action.busy} onClick={() => action.run(save)}>
            Save
          </Button>
        </Group>
      )}
    </Section>
  );
}
