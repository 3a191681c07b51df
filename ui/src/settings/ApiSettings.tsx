import { Stack, Switch } from "@mantine/core";
import type { Settings } from "../api/generated";
import { ApiStatus } from "../components/ApiStatus";
import { PORT, WholeInput } from "../components/inputs";
import { Section } from "../components/Section";

export interface SettingsSectionProps {
  settings: Settings;
  set: (change: Partial<Settings>) => void;
}

export function ApiSettings({ settings, set }: SettingsSectionProps) {
  return (
    <Section title="HTTP API">
      <ApiStatus explains={!settings.browser_enabled} />
      <Switch
        label="Let robots and scripts on this computer connect"
        description="Each needs an agent's token. While this is on, closing the window leaves Worktray running in the tray."
        checked={settings.api_enabled}
        onChange={(event) => set({ api_enabled: event.target.checked })}
      />
      {settings.api_enabled && (
        <Stack pl={50} gap="xs">
          <WholeInput
            label="Port"
            {...PORT}
            value={settings.api_port}
            onChange={(api_port) => set({ api_port })}
          />
          <Switch
            label="Also serve the site's network"
            description="Robots on other computers connect over TLS, on the network port."
            checked={settings.network_enabled}
            onChange={(event) => set({ network_enabled: event.target.checked })}
          />
        </Stack>
      )}
    </Section>
  );
}
