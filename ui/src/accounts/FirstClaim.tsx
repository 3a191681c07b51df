import { Button, Code, Group, NativeSelect, Stack, Tabs, Text } from "@mantine/core";
import { useState } from "react";
import { inBrowser } from "../api/backend";
import type { Account } from "../api/generated";
import { useRead } from "../api/hooks";
import { Dialog, Footer, useClose } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { Copy } from "../data/Values";
import { snippets } from "./snippets";

function Copyable({ what, text }: { what: string; text: string }) {
  return (
    <Group wrap="nowrap" align="flex-start" gap="xs">
      <Code block flex={1} data-code={what}>
        {text}
      </Code>
      <Copy what={what} value={text} />
    </Group>
  );
}

export function FirstClaim({ agent, token }: { agent: Account; token?: string }) {
  const close = useClose();
  const hosted = useRead("hosting_get", {}).data?.url;
  const port = useRead("settings_get", {}).data?.api_port;
  const all = useRead("queue_list", {}).data?.queues.filter((queue) => !queue.standard);
  const queues = agent.queues ?? all?.map((queue) => queue.name) ?? [];
  const [chosen, setChosen] = useState<string>();
  const queue = queues.find((name) => name === chosen) ?? queues[0] ?? "QUEUE";
  const url = inBrowser() ? location.origin : (hosted ?? `http://127.0.0.1:${port}`);
  const examples = Object.entries(snippets(url, token ?? "TOKEN", queue));
  return (
    <Dialog title={`Connect ${agent.name}`} size={820}>
      <Stack gap="sm">
        {token && <Notice>Copy the token now. It is not stored, and cannot be shown again.</Notice>}
        {token && <Copyable what="token" text={token} />}
        <NativeSelect
          label="Take a first item from"
          w={280}
          data={queues}
          value={queue}
          onChange={(event) => setChosen(event.target.value)}
        />
        <Tabs defaultValue="curl">
          <Tabs.List mb="xs">
            {examples.map(([language]) => (
              <Tabs.Tab key={language} value={language}>
                {language}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          {examples.map(([language, text]) => (
            <Tabs.Panel key={language} value={language}>
              <Copyable what={language} text={text} />
            </Tabs.Panel>
          ))}
        </Tabs>
        <Text c="dimmed">
          The reply holds the item and a lease, which is its ticket for this try. Send that lease to
          /api/v1/complete or /api/v1/fail to report the result.
          {inBrowser() &&
            " Robots must first be allowed in Settings at the workstation. One on another computer also needs the certificate that is exported there."}
        </Text>
      </Stack>
      <Footer>
        <Button onClick={close}>Done</Button>
      </Footer>
    </Dialog>
  );
}
