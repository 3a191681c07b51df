import { Button, Group, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useEffect } from "react";
import type { Settings } from "../api/generated";
import { useAction, useRead } from "../api/hooks";
import { guardLeaving, useNavigate } from "../base/navigation";
import { useSession } from "../base/session";
import { Dialog, Footer, useClose, useOpen } from "../components/dialogs";
import { Notice } from "../components/feedback";

type Changes = Partial<Settings>;

/** What differs from the stored settings. It outlasts a lock or a quit, which cannot ask first. */
export function useChanges(stored: Settings | undefined): [Changes, (changes: Changes) => void] {
  const { name, folder } = useSession();
  const key = JSON.stringify(["unsaved settings", folder, name]);
  const [draft, setDraft] = useLocalStorage<Changes>({
    key,
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  const differs = ([name, value]: [string, unknown]) =>
    stored && JSON.stringify(value) !== JSON.stringify(stored[name as keyof Settings]);
  const differing = (changes: Changes) => Object.fromEntries(Object.entries(changes).filter(differs));
  // Storage turns the NaN of a box that cannot be used into null.
  const revived = Object.entries(draft).map(([name, value]) => [
    name,
    value === null && typeof stored?.[name as keyof Settings] === "number" ? Number.NaN : value,
  ]);
  return [differing(Object.fromEntries(revived)), (changes) => setDraft(differing(changes))];
}

export function UnsavedNotice() {
  const navigate = useNavigate();
  const [changes] = useChanges(useRead("settings_get", {}).data);
  return (
    Object.keys(changes).length > 0 && (
      <Notice>
        <Group justify="space-between" wrap="nowrap">
          <Text>Your last changes to Settings were not saved, and have no effect yet.</Text>
          <Button variant="default" flex="none" onClick={() => navigate({ page: "settings" })}>
            Show them
          </Button>
        </Group>
      </Notice>
    )
  );
}

interface Handlers {
  save: () => Promise<void>;
  discard: () => void;
}

/** While this is mounted, going to another page asks first. */
export function AskBeforeLeaving(handlers: Handlers) {
  const open = useOpen();
  useEffect(() =>
    guardLeaving(
      (route, leave) => route.page !== "settings" && open(<Unsaved {...handlers} leave={leave} />),
    ),
  );
  return null;
}

function Unsaved({ save, discard, leave }: Handlers & { leave: () => void }) {
  const close = useClose();
  const action = useAction();
  const leaveAfter = (saveOrDiscard: () => unknown) =>
    action.run(async () => {
      await saveOrDiscard();
      close();
      leave();
    });
  return (
    <Dialog title="Save your changes to Settings?">
      <Text>They have no effect until they are saved.</Text>
      <Footer failure={action.failure}>
        <Button variant="default" mr="auto" onClick={close}>
          Keep editing
        </Button>
        <Button variant="default" onClick={() => leaveAfter(discard)}>
          Discard
        </Button>
        <Button data-autofocus loading={action.busy} onClick={() => leaveAfter(save)}>
          Save
        </Button>
      </Footer>
    </Dialog>
  );
}
