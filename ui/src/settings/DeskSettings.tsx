import { Button, Code, CopyButton, Group, Stack, Switch, Text } from "@mantine/core";
import { call } from "../api/backend";
import type { Hosting } from "../api/generated";
import { useRead } from "../api/hooks";
import { Notice } from "../components/feedback";
import { useSaveFile } from "../components/SaveFile";
import { Section } from "../components/Section";
import type { SettingsSectionProps } from "./ApiSettings";

export function DeskSettings({ settings, set }: SettingsSectionProps) {
  const hosting = useRead("hosting_get", {}).data;
  const nobody = useRead("person_list", {}).data?.accounts.every(({ revoked }) => revoked) ?? false;
  return (
    <Section title="Desks">
      <Switch
        label="Let people work from their own computers"
        description={
          nobody
            ? "First add yourself on the People page, since everyone signs in."
            : "They sign in with a browser. While this is on, closing the window leaves Worktray running in the tray."
        }
        disabled={nobody && !settings.browser_enabled}
        checked={settings.browser_enabled}
        onChange={(event) => set({ browser_enabled: event.target.checked })}
      />
      {settings.browser_enabled && hosting?.problem && (
        <Notice
          color="red"
          title={hosting.browser_url ? "Desks are not being served as set" : "Desks are not being served"}
        >
          {hosting.problem}
        </Notice>
      )}
      {settings.browser_enabled && hosting && <Address hosting={hosting} />}
    </Section>
  );
}

function Address({ hosting }: { hosting: Hosting }) {
  const saveFile = useSaveFile();
  const { browser_url: url, other_browser_urls: others, desk_certificate: certificate } = hosting;
  if (!url)
    return (
      !hosting.problem &&
      hosting.local_browser_url && (
        <Notice title="There is no address to hand out">
          No name of this computer has a certificate that a browser can trust. See Network, below.
        </Notice>
      )
    );
  const saveGuide = () =>
    saveFile("Save the set-up page", "Set up Worktray.html", (file) => call("desk_guide_save", { file }));
  return (
    <Stack pl={50} gap="xs">
      <Group gap="xs">
        <Text>Address to hand out:</Text>
        <Code fz="md">{url}</Code>
        <CopyButton value={url}>
          {({ copied, copy }) => (
            <Button variant="default" onClick={copy}>
              {copied ? "Copied" : "Copy"}
            </Button>
          )}
        </CopyButton>
      </Group>
      {others.length > 0 && (
        <Text c="dimmed" size="sm">
          If a desk cannot find that name: {others.slice(0, 3).join(" or ")}
        </Text>
      )}
      {certificate && (
        <>
          <Group gap="xs">
            <Text>Each desk trusts this computer once. Send people the page that guides them.</Text>
            <Button variant="default" onClick={saveGuide}>
              Save the set-up page…
            </Button>
          </Group>
          <Text c="dimmed" size="sm">
            It is also at {url}/trust, past the browser's warning.
            <br />
            The certificate's SHA-256 fingerprint: {certificate.fingerprint}
          </Text>
        </>
      )}
    </Stack>
  );
}
