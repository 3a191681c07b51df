import { Button, Menu, Radio, Stack, Text, TextInput } from "@mantine/core";
import { IconCheck, IconChevronDown, IconTable } from "@tabler/icons-react";
import { useState } from "react";
import { call, type Request } from "../api/backend";
import type { Queue, SavedView } from "../api/generated";
import { attempt, notifySuccess, refresh } from "../api/hooks";
import { useChangeAddress } from "../base/navigation";
import { useCan } from "../base/session";
import { FormDialog, useOpen } from "../components/dialogs";
import { useCopyLink } from "../components/links";
import { fetchQueueName } from "../components/queueById";
import { type List, RESET_LIST_PARAMS } from "./useList";

type Content = Omit<Request<"view_save">, "name"> & { name?: string };

async function save(queue: Queue, view: Request<"view_save">) {
  const saved = await call("view_save", {
    ...view,
    filter: { ...view.filter, queue: await fetchQueueName(queue.id) },
  });
  // The list is about to look the view up.
  await refresh();
  notifySuccess(`Saved the view "${saved.name}".`);
  return saved;
}

const contentOf = ({ id, version, name, shared, filter, columns, split_by }: SavedView) => ({
  ...{ id, version, name, shared, filter, columns, split_by },
});

interface Props {
  queue: Queue;
  list: List;
  views: SavedView[];
  view?: SavedView;
}

export function ViewMenu({ queue, list, views, view }: Props) {
  const open = useOpen();
  const change = useChangeAddress();
  const show = (view?: SavedView) => change({ ...RESET_LIST_PARAMS, view: view?.id });
  const shown = { filter: list.chosenFilter, columns: list.columns, split_by: list.split };
  // One's own renaming is no colleague's change.
  const keepChanges = ({ version }: SavedView) =>
    list.viewVersion === view?.version && change({ since: version }, false);
  const choice = (name: string, offered?: SavedView) => (
    <Menu.Item
      key={offered?.id}
      className="user-text"
      rightSection={offered?.id === view?.id && <IconCheck size={14} />}
      onClick={() => show(offered)}
    >
      {name}
    </Menu.Item>
  );
  const part = (title: string, some: SavedView[]) =>
    some.length > 0 && (
      <>
        <Menu.Label>{title}</Menu.Label>
        {some.map((view) => choice(view.name, view))}
      </>
    );
  const copyLink = useCopyLink();
  // Nobody else can open a view of one's own, so its link carries the filter instead.
  const search = (address: object) => (view && !view.shared ? { filter: list.chosenFilter } : address);
  const label = view?.name ?? "All items";
  return (
    <Menu position="bottom-start" shadow="md" returnFocus={false} width={260}>
      <Menu.Target>
        <Button
          variant={view ? "light" : "default"}
          aria-label={`Views: ${label}`}
          data-tip={list.differs ? `${label}, with changes that are not saved` : view?.name}
          leftSection={<IconTable size={15} />}
          rightSection={<IconChevronDown size={14} />}
        >
          <Text span inherit truncate maw={150} lh={2}>
            {view?.name ?? "Views"}
          </Text>
          {list.differs && "\u00a0•"}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="55vh" style={{ overflowY: "auto" }}>
        {choice("All items")}
        {part(
          "The team's",
          views.filter(({ shared }) => shared),
        )}
        {part(
          "Only yours",
          views.filter(({ shared }) => !shared),
        )}
        <Menu.Divider />
        {copyLink && <Menu.Item onClick={() => copyLink({ search })}>Copy link to this list</Menu.Item>}
        {view?.may_change && list.differs && (
          <Menu.Item
            onClick={() =>
              attempt(async () =>
                show(await save(queue, { ...contentOf(view), ...shown, version: list.viewVersion })),
              )
            }
          >
            Save changes to this view
          </Menu.Item>
        )}
        <Menu.Item onClick={() => open(<ViewForm queue={queue} content={shown} onSaved={show} />)}>
          Save as a new view…
        </Menu.Item>
        {view?.may_change && (
          <>
            <Menu.Item
              onClick={() => open(<ViewForm queue={queue} content={contentOf(view)} onSaved={keepChanges} />)}
            >
              Rename or share…
            </Menu.Item>
            <Menu.Item c="var(--bad)" onClick={() => open(<RemoveView view={view} onDone={show} />)}>
              Delete this view…
            </Menu.Item>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}

interface FormProps {
  queue: Queue;
  content: Content;
  onSaved?: (view: SavedView) => void;
}

function ViewForm({ queue, content, onSaved }: FormProps) {
  const [name, setName] = useState(content.name ?? "");
  const [shared, setShared] = useState(Boolean(content.shared));
  // The team's views take the same role as editing items.
  const mayShare = useCan()("item_edit");
  const submit = async () => {
    const saved = await save(queue, { ...content, name, shared });
    onSaved?.(saved);
  };
  return (
    <FormDialog
      title={content.id ? "Rename or share the view" : "Save as a new view"}
      confirm="Save"
      fields={["name"]}
      onSubmit={submit}
    >
      {({ errorAt }) => (
        <>
          <TextInput
            data-autofocus
            required
            label="Name"
            description="A view keeps the filter, the order and the columns."
            value={name}
            error={errorAt("name")}
            onChange={(event) => setName(event.target.value)}
          />
          {mayShare && (
            <Radio.Group
              label="Who sees it"
              value={shared ? "team" : "me"}
              onChange={(who) => setShared(who === "team")}
            >
              <Stack gap={6} mt={6}>
                <Radio value="me" label="Only me" />
                <Radio value="team" label="The whole team" />
              </Stack>
            </Radio.Group>
          )}
        </>
      )}
    </FormDialog>
  );
}

function RemoveView({ view, onDone }: { view: SavedView; onDone: () => void }) {
  const remove = async () => {
    await call("view_remove", { id: view.id });
    onDone();
  };
  return (
    <FormDialog title={`Delete the view "${view.name}"?`} confirm="Delete" danger onSubmit={remove}>
      <Text>{view.shared && "It goes for the whole team. "}No item is changed.</Text>
    </FormDialog>
  );
}
