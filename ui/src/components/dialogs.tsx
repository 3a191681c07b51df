import { Button, Group, Modal, type ModalProps, Stack } from "@mantine/core";
import { createContext, type ReactNode, use, useCallback, useEffect, useEffectEvent, useState } from "react";
import { type Action, useAction } from "../api/hooks";
import { useArriving } from "../base/arrival";
import { HiddenContext } from "../base/hidden";
import { Problem } from "./feedback";

interface Entry {
  id: number;
  dialog: ReactNode;
  opener: Element | null;
  /** Set for a dialog that the address names, and takes it out of the address. */
  dismiss?: () => void;
}

/** Returns a function that closes the dialog. */
type Push = (dialog: ReactNode, dismiss?: () => void) => () => void;

const PushContext = createContext<Push>(() => () => {});
const TopContext = createContext<Entry | undefined>(undefined);
const DialogContext = createContext({ close: () => {}, onTop: true });

/** Opens a dialog above whatever is open. It lives here, so a refresh below cannot close it. */
export function useOpen() {
  const push = use(PushContext);
  return useCallback((dialog: ReactNode): void => void push(dialog), [push]);
}

/** Keeps a dialog open for as long as the address has a `value` for it. */
export function useAddressedDialog<T>(value: T | null, dialog: (value: T) => ReactNode, dismiss: () => void) {
  const push = use(PushContext);
  const show = useEffectEvent((value: T) => push(dialog(value), dismiss));
  useEffect(() => (value === null ? undefined : show(value)), [value]);
}

/** Whether a dialog, or the sign-in, lies over the page. */
export function useCovered(): boolean {
  return use(HiddenContext) || use(TopContext) !== undefined;
}

/** Whether the top dialog is one that the address could not bring back. */
export function useInterrupted(): boolean {
  const top = use(TopContext);
  return top !== undefined && !top.dismiss;
}

export const useClose = () => use(DialogContext).close;

/** Whether nothing lies over the dialog that asks. */
export const useOnTop = () => use(DialogContext).onTop;

let lastId = 0;

export function Dialogs({ children }: { children: ReactNode }) {
  const [stack, setStack] = useState<Entry[]>([]);
  const hidden = use(HiddenContext);
  const remove = useCallback(({ id, opener }: Entry) => {
    setStack((stack) => stack.filter((entry) => entry.id !== id));
    setTimeout(() => document.activeElement === document.body && (opener as HTMLElement | null)?.focus());
  }, []);
  const push = useCallback<Push>(
    (dialog, dismiss) => {
      // A menu's items are gone by the time that the dialog closes; its button is not.
      const button = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
      const opener = button ? document.getElementById(button) : document.activeElement;
      const entry = { id: ++lastId, dialog, opener, dismiss };
      setStack((stack) => [...stack, entry]);
      return () => remove(entry);
    },
    [remove],
  );
  return (
    <PushContext value={push}>
      <TopContext value={stack.at(-1)}>{children}</TopContext>
      {stack.map((entry, index) => (
        <DialogContext
          key={entry.id}
          value={{
            close: entry.dismiss ?? (() => remove(entry)),
            onTop: !hidden && index === stack.length - 1,
          }}
        >
          {entry.dialog}
        </DialogContext>
      ))}
    </PushContext>
  );
}

interface DialogProps {
  title: ReactNode;
  size?: ModalProps["size"];
  /** While set, only the dialog's own buttons close it. */
  locked?: boolean;
  children: ReactNode;
}

export function Dialog({ title, size = 480, locked, children }: DialogProps) {
  const { close, onTop } = use(DialogContext);
  return (
    <Modal
      opened
      hidden={use(HiddenContext)}
      aria-busy={useArriving()}
      title={title}
      size={size}
      yOffset={40}
      onClose={close}
      closeOnClickOutside={false}
      closeOnEscape={onTop && !locked}
      trapFocus={onTop}
      returnFocus={false}
      withCloseButton={!locked}
      closeButtonProps={{ "aria-label": "Close" }}
    >
      {children}
    </Modal>
  );
}

interface FooterProps {
  failure?: Action["failure"];
  /** What must be seen before a button is pressed, however long the dialog is. */
  notes?: ReactNode;
  children: ReactNode;
}

export function Footer({ failure, notes, children }: FooterProps) {
  return (
    <Stack className="dialog-footer" gap="xs">
      {notes}
      <Problem failure={failure} />
      <Group justify="flex-end" gap="xs">
        {children}
      </Group>
    </Stack>
  );
}

/** Scrolls to the first box at fault, once its error is drawn. */
export function revealError(within: ParentNode) {
  setTimeout(
    () => within.querySelector(".mantine-InputWrapper-error")?.scrollIntoView({ block: "center" }),
    50,
  );
}

interface FormProps extends Omit<DialogProps, "children"> {
  confirm: string;
  danger?: boolean;
  notes?: ReactNode;
  /** The request fields whose errors `children` shows. Any other shows above the buttons. */
  fields?: string[];
  /** The dialog closes if this succeeds. */
  onSubmit: () => Promise<unknown>;
  children: ReactNode | ((action: Action) => ReactNode);
}

export function FormDialog({
  confirm,
  danger,
  notes,
  fields = [],
  onSubmit,
  children,
  ...dialog
}: FormProps) {
  const close = useClose();
  const action = useAction();
  // The dialog keeps to the versions that it opened with, so no later press could succeed.
  const isStale = action.failure?.field === "versions";
  return (
    <Dialog {...dialog}>
      <form
        noValidate
        onChange={isStale ? undefined : action.clear}
        onSubmit={async (event) => {
          event.preventDefault();
          const form = event.currentTarget;
          if (await action.run(onSubmit)) close();
          else revealError(form);
        }}
      >
        <Stack gap="sm">{typeof children === "function" ? children(action) : children}</Stack>
        <Footer notes={notes} failure={fields.includes(action.failure?.field ?? "") ? null : action.failure}>
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button type="submit" color={danger ? "red" : undefined} loading={action.busy} disabled={isStale}>
            {confirm}
          </Button>
        </Footer>
      </form>
    </Dialog>
  );
}
