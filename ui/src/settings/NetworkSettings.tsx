import { Button, Code, Group, Stack, TagsInput, Text } from "@mantine/core";
import { useState } from "react";
import { call, pickPath } from "../api/backend";
import type { Hosting } from "../api/generated";
import { useRead } from "../api/hooks";
import { fileName } from "../base/words";
import { Notice } from "../components/feedback";
import { PORT, WholeInput } from "../components/inputs";
import { useSaveFile } from "../components/SaveFile";
import { Section } from "../components/Section";
import { exactTime } from "../components/Time";
import type { SettingsSectionProps } from "./ApiSettings";

const RENEWAL_NOTICE_MS = 21 * 86_400_000;

/** What desks and robots on other computers share: the port, the names and the certificate. */
export function NetworkSettings({ settings, set }: SettingsSectionProps) {
  const hosting = useRead("hosting_get", {}).data;
  const isServed = settings.browser_enabled || (settings.api_enabled && settings.network_enabled);
  // A port that cannot be used holds up Save, so its box must stay within reach.
  const isFaulty =
    Number.isNaN(settings.network_port) || (!settings.api_enabled && Number.isNaN(settings.api_port));
  const [wasFaulty, setWasFaulty] = useState(false);
  if (isFaulty && !isServed && !wasFaulty) setWasFaulty(true);
  if (!isServed && !wasFaulty) return null;
  return (
    <Section title="Network">
      <WholeInput
        label="Network port"
        {...PORT}
        value={settings.network_port}
        onChange={(network_port) => set({ network_port })}
      />
      {hosting && <Firewall hosting={hosting} />}
      {/* Nothing is served unless this one is free too. The API's section has it while that is on. */}
      {!settings.api_enabled && (
        <WholeInput
          label="Port for a browser on this computer"
          {...PORT}
          value={settings.api_port}
          onChange={(api_port) => set({ api_port })}
        />
      )}
      <TagsInput
        label="Other names and addresses of this computer"
        description="Its own name, full name and addresses are known already. The first here is the one to hand out. Press Enter after each."
        value={settings.host_names}
        onChange={(host_names) => set({ host_names })}
      />
      {hosting?.desk_certificate && settings.host_names.length > 0 && (
        <Text c="dimmed" size="sm">
          Desks and robots keep working at the address that they use. If adding a name changes the fingerprint
          under Desks, those that move to it need the set-up page or the exported file once more.
        </Text>
      )}
      <Certificate {...{ settings, set }} hosting={hosting ?? null} />
    </Section>
  );
}

function Firewall({ hosting }: { hosting: Hosting }) {
  const served = hosting.browser_url ?? hosting.network_url;
  if (!served || hosting.reached_from_network) return null;
  const port = new URL(served).port || "443";
  const onWindows = navigator.userAgent.includes("Windows");
  return (
    <Text c="dimmed" size="sm">
      No other computer has connected since Worktray started. If one cannot, this computer's firewall must
      allow incoming TCP on port {port}.
      {onWindows &&
        " Windows blocks it without a word until an administrator of the computer deletes any rule that blocks Worktray, and runs:"}
      {onWindows && (
        <Code block mt={4} style={{ whiteSpace: "pre-wrap" }}>
          netsh advfirewall firewall add rule name=Worktray dir=in action=allow protocol=TCP localport={port}{" "}
          profile=domain,private
        </Code>
      )}
    </Text>
  );
}

function Certificate({ settings, set, hosting }: SettingsSectionProps & { hosting: Hosting | null }) {
  const saveFile = useSaveFile();
  const choose = async () => {
    const pem = (title: string) => pickPath({ title, kind: "PEM files", extensions: [] });
    const certificate_file = await pem("Choose the certificate (PEM)");
    const key_file = certificate_file && (await pem("Choose its private key (PEM)"));
    if (key_file) set({ certificate_file, key_file });
  };
  const save = () =>
    saveFile("Export certificate", "worktray.pem", (file) => call("certificate_export", { file }));
  const expires = hosting?.certificate_expires;
  const left = expires ? Date.parse(expires) - Date.now() : Number.POSITIVE_INFINITY;
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Text>
          Certificate: {settings.certificate_file ? fileName(settings.certificate_file) : "generated"}
        </Text>
        {settings.certificate_file ? (
          <Button variant="default" onClick={() => set({ certificate_file: null, key_file: null })}>
            Use a generated one
          </Button>
        ) : (
          <Button variant="default" onClick={save}>
            Export for robots…
          </Button>
        )}
        <Button variant="default" onClick={choose}>
          Use the team's…
        </Button>
      </Group>
      {expires && left < RENEWAL_NOTICE_MS && (
        <Notice color={left < 0 ? "red" : "orange"}>
          The team's certificate {left < 0 ? "ran" : "runs"} out on {exactTime(expires)}. Save the renewed one
          over it, and it is served within seconds.
        </Notice>
      )}
    </Stack>
  );
}
